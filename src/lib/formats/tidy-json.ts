const WIDTH = 80;

/** JSON.stringify gives each item of a list a line, and Prettier joins a list of plain values that fits on one. */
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
