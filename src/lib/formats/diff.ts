import { structuredPatch } from "diff";
import { clip, counted, unixText } from "../base/text.ts";

/** A unified diff without file headers, cut to `most` lines. */
export function diffText(before: string, after: string, most = Number.POSITIVE_INFINITY, context = 1): string {
  const patch = structuredPatch("", "", unixText(before), unixText(after), "", "", { context, timeout: 1000 });
  if (!patch) return "(The texts differ too much to show.)";
  const lines = patch.hunks.flatMap((hunk, at) => [
    ...(at > 0 ? ["…"] : []),
    ...hunk.lines.filter((line) => !line.startsWith("\\")),
  ]);
  const shown = lines.slice(0, most).map((line) => clip(line, 400));
  if (lines.length > most) shown.push(`… and ${counted(lines.length - most, "more line")}`);
  return shown.join("\n");
}
