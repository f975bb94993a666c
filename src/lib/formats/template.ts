type Values = Readonly<Record<string, string>>;

export function filledIn(template: string, values: Values): string {
  return template.replace(/@(\w+)@/g, (slot, name: string) => values[name] ?? slot);
}

/** Fills in one line. A `key: [a, b]` that gets too long becomes a block list, which Prettier leaves alone. */
function filledLine(line: string, values: Values): string {
  const filled = filledIn(line, values);
  const [, indent, key, items] = /^( *)(\w+): \[(.*)\]$/.exec(filled) ?? [];
  if (filled === line || filled.length <= 80 || items === undefined) return filled;
  const lines = (items.match(/"(?:\\.|[^"\\])*"|[^\s,]+/g) ?? []).map((item) => `${indent}  - ${item}`);
  return [`${indent}${key}:`, ...lines].join("\n");
}

/** Fills in a document template with a project's values. */
export function filledDocument(template: string, values: Values): string {
  return template.replace(/.+/g, (line) => filledLine(line, values));
}
