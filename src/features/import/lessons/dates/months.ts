/** The languages whose months are read. `Intl` gives their names. */
const LANGUAGES =
  "en fr de de-AT es pt it nl sv da nb fi is pl cs sk hr sl hu ro tr el ru uk bg ca et lv lt id zh".split(" ");

function namesOfMonths(language: string): [name: string, month: number][] {
  const forms = (["long", "short"] as const).flatMap((month) => [{ month }, { month, day: "numeric" as const }]);
  return forms.flatMap((form) => {
    const format = new Intl.DateTimeFormat(language, { ...form, timeZone: "UTC", calendar: "gregory" });
    return Array.from({ length: 12 }, (_, at) => {
      const written = format.formatToParts(Date.UTC(2001, at, 15)).find(({ type }) => type === "month")?.value ?? "";
      const name = written.toLowerCase().replace(/^d(?:e |’)|\.$/g, "");
      // Jira cuts Cyrillic names to three letters, where `Intl` keeps four.
      const names = /^\p{Script=Cyrillic}/u.test(name) ? [name, name.slice(0, 3)] : [name];
      return names.filter((one) => /^\p{L}{2,}$/u.test(one)).map((one): [string, number] => [one, at + 1]);
    }).flat();
  });
}

/** For each name, its month in each language. "listopad" is November in Polish, and October in Croatian. */
const MONTHS = new Map<string, Map<string, number>>();
for (const language of Intl.DateTimeFormat.supportedLocalesOf(LANGUAGES))
  for (const [name, month] of namesOfMonths(language))
    MONTHS.set(name, (MONTHS.get(name) ?? new Map<string, number>()).set(language, month));

/** A pattern for a month's name in any of the languages. */
export const ANY_MONTH = `(?:${[...MONTHS.keys()].sort((a, b) => b.length - a.length).join("|")})\\.?`;

/** The month that a word of the text names, by language. Empty if no word names one. */
export function monthsIn(text: string): ReadonlyMap<string, number> {
  const words =
    text
      .toLowerCase()
      .replace(/\d(?:st|nd|rd|th|er)/, " ")
      .match(/\p{L}+/gu) ?? [];
  return words.map((word) => MONTHS.get(word)).find(Boolean) ?? new Map();
}
