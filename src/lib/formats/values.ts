const ID = "[A-Z][A-Z\\d]*-[A-Z\\d]+";
const WHOLE_ID = new RegExp(`^${ID}$`, "i");
const ANY_ID = new RegExp(`\\b${ID}\\b`, "g");

export function isId(text: string): boolean {
  return WHOLE_ID.test(text);
}

export function idsIn(text: string): string[] {
  return text.toUpperCase().match(ANY_ID) ?? [];
}

/** Whether the text is a day of the calendar, written as 2026-12-25. */
export function isDay(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  const time = Date.parse(text);
  return !Number.isNaN(time) && new Date(time).getUTCDate() === Number(text.slice(8));
}

/** Splits at commas that are outside braces, so that `*.{ts,js}` stays one item. */
export function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "{") depth++;
    if (character === "}") depth--;
    if (character === "," && depth <= 0) items.push("");
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter((item) => item !== "");
}
