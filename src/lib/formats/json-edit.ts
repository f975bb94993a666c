import { applyEdits, type FormattingOptions, type JSONPath, modify } from "jsonc-parser";

/** The indent and the line ends that a JSON file already has. */
export function layoutOf(text: string): FormattingOptions {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: text.includes("\r\n") ? "\r\n" : "\n" };
}

/** Sets a value in JSON text. jsonc-parser alone would reformat the rest of the line, undoing the user's layout. */
export function withJsonValue(
  text: string,
  path: JSONPath,
  value: unknown,
  formattingOptions: FormattingOptions,
): string {
  const formatted = applyEdits(text, modify(text, path, value, { formattingOptions }));
  const [edit] = modify(text, path, value, {});
  if (!edit || !/^\r?\n/.test(text.slice(edit.offset + edit.length))) return formatted;
  // Restore the user's text before the edit. Formatting changes only white space, so count the other characters.
  const owners = text.slice(0, edit.offset).trimEnd();
  const last = [...formatted.matchAll(/\S/g)][owners.replace(/\s/g, "").length - 1];
  return last ? owners + formatted.slice(last.index + 1) : formatted;
}
