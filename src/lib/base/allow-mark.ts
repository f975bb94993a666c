export const ALLOW_MARK = "ledgerline-allow";

/** The reason in "RULE: reason" or "RULE reason". Undefined if another rule is named; "" if no reason is given. */
export function reasonFor({ name }: { name: string }, value: string): string | undefined {
  const text = value.trim();
  if (!text.startsWith(name) || !/^(?:$|[\s:]|\*\/|-->)/.test(text.slice(name.length))) return undefined;
  const [words = ""] = text.slice(name.length).split(/\*\/|-->|#\}|%>|--\}\}/, 1);
  const reason = words.replace(/^[\s:\u2013\u2014-]+/, "").trim();
  return /[\p{L}\p{N}]/u.test(reason) && reason !== "<reason>" ? reason : "";
}

/** The reason that a `ledgerline-allow` gives on a line or above it, as `reasonFor` reads it. */
export function reasonOnLine(
  rule: { name: string },
  { text, above = "" }: { text: string; above?: string },
): string | undefined {
  const reasons = [text, above]
    .flatMap((line) => line.split(ALLOW_MARK).slice(1))
    .flatMap((value) => (/^\s/.test(value) ? (reasonFor(rule, value) ?? []) : []));
  return reasons.find(Boolean) ?? reasons[0];
}
