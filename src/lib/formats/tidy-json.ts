const WIDTH = 80;

/** Matches a list of plain values. JSON.stringify puts each item on its own line; Prettier joins them if they fit. */
const PLAIN_LIST = /^(.*)\[\n((?: *[^\s[\]{}].*(?<![[{])\n)+) *\](,?)$/gm;

/** JSON as Prettier writes it by default, so that a project's format check accepts our files as they are. */
export function tidyJson(value: unknown): string {
  const text = JSON.stringify(value, undefined, 2).replace(
    PLAIN_LIST,
    (whole, head: string, items: string, comma: string) => {
      const line = `${head}[${items.trim().replace(/\n */g, " ")}]${comma}`;
      return line.length <= WIDTH ? line : whole;
    },
  );
  return `${text}\n`;
}
