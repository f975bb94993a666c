/** A test's own title, without its groups: `keeps the locale` of `cache > keeps the locale`. */
export function titleOfTest(name: string): string {
  return name.split(" > ").at(-1) ?? name;
}

/** Whether a source text spells a test's title. A title that a table makes from its data is spelt nowhere. */
export function mentionsTest(text: string | undefined, name: string): boolean {
  // A formatter may change the quotes around a title, and with them its backslashes.
  return text?.replaceAll("\\", "").includes(titleOfTest(name).replaceAll("\\", "")) ?? false;
}
