// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const UNPRINTABLE = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Text in single quotes, with its line ends as they are. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function octal(character: string): string {
  return [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
}

/** One word of a POSIX shell command, on one line, whatever the text holds. */
export function shellWord(text: string): string {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  if (text.search(UNPRINTABLE) < 0) return quoted(text);
  // A command substitution drops final line feeds, so those come from IFS, whose third character is one.
  const body = text.replace(/\n+$/, "");
  const format = body.replace(/[%\\]/g, "$&$&").replace(/^-/, octal).replace(UNPRINTABLE, octal);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is for the shell
  return `"$(printf ${quoted(format)})${"${IFS#??}".repeat(text.length - body.length)}"`;
}
