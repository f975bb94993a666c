import { finishesWithin, unlessTooDeep } from "../../../base/runaway.ts";
import { normalizeCss } from "./css.ts";
import { normalizeGraphql } from "./graphql.ts";
import { normalizeJavaScript } from "./javascript.ts";
import { normalizeYaml } from "./yaml-code.ts";

/** Returns a form of the code that formatting doesn't affect, or undefined if the code does not parse. */
type Normalizer = (code: string) => string | undefined;

/** Normalizers by a code fence's language. HTML and its templates have none, since any space in them can matter. */
const LANGUAGES: [RegExp, Normalizer][] = [
  [/^(?:[cm]?js|jsx|javascript|node|es6?|flow)$/, (code) => normalizeJavaScript(code, "javascript")],
  [/^(?:[cm]?ts|tsx|typescript(?:react)?)$/, (code) => normalizeJavaScript(code, "typescript")],
  [/^(?:json[cl]?|geojson|topojson|sarif|webmanifest)$/, (code) => normalizeJavaScript(code, "json")],
  [/^json5$/, (code) => normalizeJavaScript(code, "json5")],
  [/^ya?ml$/, normalizeYaml],
  [/^(?:p|post)?css$/, (code) => normalizeCss(code, false)],
  [/^(?:scss|less)$/, (code) => normalizeCss(code, true)],
  [/^(?:graphqls?|gql)$/, normalizeGraphql],
];

const PATIENCE_MS = 3000;

/** The text without trailing space, on each line and at its end. */
export function trimLines(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trimEnd();
}

/** Whether two pieces of code differ only in formatting. Code that we can't parse may differ only in trailing space. */
export function sameCode(language: string, a: string, b: string): boolean {
  if (a === b) return true;
  const normalize = LANGUAGES.find(([name]) => name.test(language))?.[1];
  let forms: (string | undefined)[] | undefined;
  // Code that nests too deeply counts as code that does not parse. Babel's time doubles with each level of `<T>(`.
  if (normalize)
    finishesWithin(PATIENCE_MS + Math.ceil((a.length + b.length) / 100), () => {
      forms = unlessTooDeep(() => [normalize(a), normalize(b)]);
    });
  const [first, second] = forms ?? [];
  if (first !== undefined && second !== undefined) return first === second;
  return trimLines(a) === trimLines(b);
}
