import { dataWithoutSecrets, matchSecrets, secretHider } from "../../lib/base/secrets.ts";
import { fingerprint } from "../../lib/base/text.ts";

/** A secret in a file. Its value is left out, so that nothing can print or cache it. */
export interface StoredSecret {
  kind: string;
  line: number;
  /** Equal for equal values. */
  key: string;
  isExcused: boolean;
}

export function findSecrets(text: string | undefined): StoredSecret[] {
  return matchSecrets(text ?? "").map(({ value, ...found }) => ({ ...found, key: fingerprint(value) }));
}

/** What a reader gives out of a file: these fields with their secrets hidden, and where the file has them. */
export function hideSecrets<Fields extends object>(
  fields: Fields,
  source: string,
): Fields & { secrets?: StoredSecret[] } {
  const secrets = findSecrets(source);
  return secrets.length === 0 ? fields : { ...dataWithoutSecrets(fields, secretHider(source)), secrets };
}

/** The secrets that a file gains and may not have. Only a person's excuse counts, so none does for those `byAgent`. */
export function newSecrets(
  now: readonly StoredSecret[],
  before: readonly StoredSecret[],
  byAgent: readonly StoredSecret[] = [],
): StoredSecret[] {
  const known = new Set(before.map(({ key }) => key));
  return now.filter(({ key, isExcused }) => !known.has(key) && (!isExcused || byAgent.some((one) => one.key === key)));
}
