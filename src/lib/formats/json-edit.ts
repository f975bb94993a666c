import { applyEdits, type FormattingOptions, type JSONPath, modify } from "jsonc-parser";

/** The indent and the line ends that a JSON file already has. */
export function layoutOf(text: string): FormattingOptions {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: text.includes("\r\n") ? "\r\n" : "\n" };
}

/** jsonc-parser would lay out each whole line that an edit touches, and undo what the owner's formatter did there. */
export function withJsonValue(
  text: string,
  path: JSONPath,
  value: unknown,
  formattingOptions: FormattingOptions,
): string {
  const formatted = applyEdits(text, modify(text, path, value, { formattingOptions }));
  const [edit] = modify(text, path, value, {});
  if (!edit || !/^\r?\n/.test(text.slice(edit.offset + edit.length))) return formatted;
  // Formatting changes only white space, so the owner's part ends at the same visible character in both texts.
  const owners = text.slice(0, edit.offset).trimEnd();
  const last = [...formatted.matchAll(/\S/g)][owners.replace(/\s/g, "").length - 1];
  return last ? owners + formatted.slice(last.index + 1) : formatted;
}
