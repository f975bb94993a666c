type Values = Readonly<Record<string, string>>;

export function filledIn(template: string, values: Values): string {
  return template.replace(/@(\w+)@/g, (slot, name: string) => values[name] ?? slot);
}

/** Prettier would wrap a `key: [a, b]` that the project's values made too long, and leaves a list of lines alone. */
function filledLine(line: string, values: Values): string {
  const filled = filledIn(line, values);
  const [, indent, key, items] = /^( *)(\w+): \[(.*)\]$/.exec(filled) ?? [];
  if (filled === line || filled.length <= 80 || items === undefined) return filled;
  const lines = (items.match(/"(?:\\.|[^"\\])*"|[^\s,]+/g) ?? []).map((item) => `${indent}  - ${item}`);
  return [`${indent}${key}:`, ...lines].join("\n");
}

/** A release's template of a document, as a project gets it. */
export function filledDocument(template: string, values: Values): string {
  return template.replace(/.+/g, (line) => filledLine(line, values));
}
