import { dataWithoutSecrets, matchSecrets, secretHider } from "../../lib/base/secrets.ts";
import { fingerprint } from "../../lib/base/text.ts";

/** A secret in a file. Its value is left out, so that nothing can print or cache it. */
export interface StoredSecret {
  kind: string;
  line: number;
  /** A hash of the value, for comparing secrets. */
  key: string;
  isExcused: boolean;
}

export function findSecrets(text: string | undefined): StoredSecret[] {
  return matchSecrets(text ?? "").map(({ value, ...found }) => ({ ...found, key: fingerprint(value) }));
}

/** The parsed fields of a file with their secrets hidden, plus a list of where `source` has secrets. */
export function hideSecrets<Fields extends object>(
  fields: Fields,
  source: string,
): Fields & { secrets?: StoredSecret[] } {
  const secrets = findSecrets(source);
  return secrets.length === 0 ? fields : { ...dataWithoutSecrets(fields, secretHider(source)), secrets };
}

/** The secrets in `now` that are new and not excused. Excuses written by an agent (`byAgent`) don't count. */
export function newSecrets(
  now: readonly StoredSecret[],
  before: readonly StoredSecret[],
  byAgent: readonly StoredSecret[] = [],
): StoredSecret[] {
  const known = new Set(before.map(({ key }) => key));
  return now.filter(({ key, isExcused }) => !known.has(key) && (!isExcused || byAgent.some((one) => one.key === key)));
}
