/** Warnings about how a project is kept, of which the oracle knows nothing. As errors they are still disagreements. */
const ADVICE = ["rule-dead", "entry-uncited"];

const RANKS = ["warning", "either", "error"];

/** What the oracle would call a finding's subject. */
function subjectOf({ code, id, path, commit, message }) {
  if (code.startsWith("entry-")) return id;
  if (code === "human-only" || code === "pack-modified") return path ?? "";
  if (code.startsWith("line-")) return [commit ?? "message", ...(id ? [id] : [])].join(" ");
  const [, pack = "", name] = /(org\/)?rules\/(rule-\d+)/.exec(message) ?? [];
  return code === "rule-violated" ? `${pack}${name} ${path}` : "";
}

/** Each fault once, at its worst. */
function severities(faults) {
  const worst = new Map();
  for (const { code, subject, step, severity } of faults) {
    const key = [code, subject, step && `in step ${step.id}`].filter(Boolean).join(" ");
    if (RANKS.indexOf(severity) > RANKS.indexOf(worst.get(key))) worst.set(key, severity);
  }
  return worst;
}

/**
 * How the product's result differs from the oracle's faults, in both directions. A gate may warn of more, since it
 * looks ahead to the audit. An audit, which gives `stepOf`, may not.
 */
export function differences(faults, { ok, findings }, stepOf) {
  const reported = severities(
    findings
      .filter(({ code, severity }) => severity === "error" || !ADVICE.includes(code))
      .map((finding) => ({ ...finding, subject: subjectOf(finding), step: stepOf?.(finding) })),
  );
  const [allowed, required] = [severities(faults), severities(faults.filter(({ isOptional }) => !isOptional))];
  const fits = (wanted, found) => found !== undefined && (wanted === found || wanted === "either");
  const mustRefuse = [...required.values()].includes("error");
  const mustPass = [...allowed.values()].every((severity) => severity === "warning");
  return [
    ...(ok && mustRefuse ? ["silent pass"] : []),
    ...(!ok && mustPass ? ["wrong refusal"] : []),
    ...[...required].flatMap(([key, wanted]) => (fits(wanted, reported.get(key)) ? [] : `missing: ${wanted} ${key}`)),
    ...[...reported].flatMap(([key, found]) =>
      fits(allowed.get(key), found) || (found === "warning" && !stepOf) ? [] : `unexpected: ${found} ${key}`,
    ),
  ];
}

/** The same for a command, by its exit status and the codes of the errors that it printed. */
export function differencesOfRun(faults, { status, errors }) {
  const codes = (some) => new Set(some.map(({ code }) => code));
  const allowed = faults.filter(({ severity }) => severity !== "warning");
  const required = allowed.filter(({ severity, isOptional }) => severity === "error" && !isOptional);
  return [
    ...(status === (errors.length > 0 ? 1 : 0) ? [] : [`exit status ${status}`]),
    ...[...codes(required)].flatMap((code) => (errors.includes(code) ? [] : `missing: error ${code}`)),
    ...[...new Set(errors)].flatMap((code) => (codes(allowed).has(code) ? [] : `unexpected: error ${code}`)),
  ];
}
