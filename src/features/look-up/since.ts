import { usageError } from "../../lib/base/errors.ts";
import { isDay } from "../../lib/formats/values.ts";

/** The first day that `--since` takes in. Without the flag it is "", which every day follows. */
export function firstDayOf(typed: string | undefined): string {
  if (typed === undefined) return "";
  const day = [typed, `${typed}-01`].find(isDay);
  if (day === undefined) throw usageError(`--since takes a day or a month, as 2026-12-25 or 2026-12, not "${typed}".`);
  return day;
}
