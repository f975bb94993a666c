import { ALLOW_MARK, reasonOnLine } from "./allow-mark.ts";

const KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\\[nr]|[\s>]|[\w-]{1,20}: .{1,80}$){0,80}/;
/** Matches up to a private key's END line or, if that was cut off, to its last base64 line. */
const KEY_REST =
  /(?:[\w+/=\s>\\]{0,20000}-----END [A-Z ]{0,40}-----|(?:(?:\\[nr]|[\s>]){1,20}[A-Za-z0-9+/=]{40,}){0,400})/;

/**
 * Secrets are recognised by the prefixes that their issuers give them. Guessing by entropy would flag hashes. A
 * Markdown formatter may put a backslash before an underscore.
 */
const SHAPES: [kind: string, shape: RegExp][] = [
  ["a private key", new RegExp(`${KEY_START.source}[A-Za-z0-9+/]{40,}${KEY_REST.source}`)],
  ["a GitHub token", /gh[pousr]\\?_[A-Za-z0-9]{36,}|github\\?_pat\\?_[\w\\]{59,}\w/],
  ["a GitLab token", /gl(?:pat|dt|rt|ptt|cbt)-[\w.-]{19,}[\w-]/],
  ["an AWS access key", /(?:AKIA|ASIA)[A-Z2-7]{16}(?![A-Za-z0-9])/],
  ["a Google API key", /AIza[\w-]{35}/],
  ["a Slack token", /xox[abprs]-\d{8,}-[A-Za-z0-9-]{16,}/],
  ["a Slack webhook", /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/\w{24}/],
  ["a Stripe key", /[sr]k\\?_live\\?_[A-Za-z0-9]{24,}/],
  ["an npm token", /npm\\?_[A-Za-z0-9]{36}(?![A-Za-z0-9])/],
  ["a PyPI token", /pypi-AgE[\w-]{50,}/],
  ["a model provider's API key", /sk-(?:(?:ant|proj|svcacct)-[\w-]{60,}|[A-Za-z0-9]{48}(?![A-Za-z0-9]))/],
];

/** A token must start a word. In a log it may also follow an escape, such as \n, %3A or a colour code. */
const WORD_START = /(?<=^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2}|\[[\d;]{0,12}m)/;
const ANY_SHAPE = SHAPES.map(([, { source }]) => `(${source})`).join("|");
const SECRET = new RegExp(`${WORD_START.source}(?:${ANY_SHAPE})`, "gm");
/** A fast pre-check: nearly every text has no secret, and `SECRET` is much slower to say so. */
const HINT =
  /PRIVATE KEY|gh[pousr]\\?_|_pat\\?_|gl(?:pat|dt|rt|ptt|cbt)-|A[KS]IA|AIza|xox.-|hooks\.slack|_live\\?_|npm\\?_|pypi-|sk-/;

/** What documentation and careful authors write in a secret's place. */
const PLACEHOLDER = /EXAMPLE|REDACTED|[xX0]{12}/;

export const SECRET_EXCUSE = `${ALLOW_MARK} secret: <reason>`;

export interface SecretMatch {
  /** Such as "a GitHub token". */
  kind: string;
  value: string;
  line: number;
  /** Whether a `ledgerline-allow secret` mark excuses this value, here or at another occurrence in the text. */
  isExcused: boolean;
}

export function matchSecrets(text: string): SecretMatch[] {
  if (!HINT.test(text)) return [];
  let [line, lineEnd] = [1, text.indexOf("\n")];
  const found = [...text.matchAll(SECRET)]
    .filter(([value]) => !PLACEHOLDER.test(value))
    .map((match) => {
      for (; lineEnd >= 0 && lineEnd < match.index; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
      const [kind = ""] = SHAPES[match.slice(1).findIndex(Boolean)] ?? [];
      return { kind, value: match[0], line };
    });
  const lines = text.includes(ALLOW_MARK) ? text.split("\n") : [];
  const holding = new Set(found.map((one) => one.line));
  // A mark on a line that has its own secret does not also excuse the next line.
  const markedLines = new Set(
    [...holding].filter((at) =>
      reasonOnLine({ name: "secret" }, { text: lines[at - 1] ?? "", above: holding.has(at - 1) ? "" : lines[at - 2] }),
    ),
  );
  const excused = new Set(found.filter((one) => markedLines.has(one.line)).map(({ value }) => value));
  return found.map((one) => ({ ...one, isExcused: excused.has(one.value) }));
}

/** Returns a function that hides secrets in any part of `whole`, except those that `whole` marks as false alarms. */
export function secretHider(whole: string): (part: string) => string {
  const excused = new Set(matchSecrets(whole).flatMap(({ value, isExcused }) => (isExcused ? value : [])));
  return (part) =>
    HINT.test(part)
      ? part.replace(SECRET, (value) => (PLACEHOLDER.test(value) || excused.has(value) ? value : "[secret]"))
      : part;
}

export function withoutSecrets(text: string): string {
  return HINT.test(text) ? secretHider(text)(text) : text;
}

/** A copy of plain data with the secrets of each string hidden. */
export function dataWithoutSecrets<T>(data: T, hide = withoutSecrets): T {
  if (typeof data === "string") return hide(data) as T;
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map((item) => dataWithoutSecrets(item, hide)) as T;
  return Object.fromEntries(
    Object.entries(data).map(([key, item]) => [hide(key), dataWithoutSecrets(item, hide)]),
  ) as T;
}
