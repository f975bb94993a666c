import { dirname, relative } from "node:path";
import { unixText } from "../../lib/base/text.ts";
import type { ToolEdit } from "./event.ts";

/** One hunk of a patch. Hunks match whole lines, and each is searched for after the previous one. */
interface PatchHunk {
  /** The text after `@@`: a line of the file somewhere above the hunk. */
  anchor: string;
  old: string[];
  new: string[];
  isAtEnd: boolean;
}

export interface PatchEdit extends ToolEdit {
  hunks?: PatchHunk[];
  /** For a move, the old path, relative to the new path's folder. */
  source?: string;
}

function hunksIn(lines: readonly string[]): PatchHunk[] {
  const hunks: PatchHunk[] = [];
  for (const line of lines) {
    if (line.startsWith("@@") || hunks.length === 0)
      hunks.push({ anchor: /^@@ (.*)/.exec(line)?.[1] ?? "", old: [], new: [], isAtEnd: false });
    const hunk = hunks.at(-1) as PatchHunk;
    if (line === "*** End of File") hunk.isAtEnd = true;
    if (/^(?:[ -]|$)/.test(line)) hunk.old.push(line.slice(1));
    if (/^(?:[ +]|$)/.test(line)) hunk.new.push(line.slice(1));
  }
  return hunks;
}

/** Where a hunk's old lines start. `spare` counts its trailing blank lines that were only a separator. */
function placeOfHunk(
  lines: readonly string[],
  hunk: PatchHunk,
  from: number,
): { start: number; spare: number } | undefined {
  const blanks = Math.min(...[hunk.old, hunk.new].map((side) => side.length - 1 - side.findLastIndex(Boolean)));
  for (const spare of new Set([0, Math.min(1, blanks), blanks])) {
    const old = hunk.old.slice(0, hunk.old.length - spare);
    if (old.length === 0) return { start: lines.length, spare };
    const last = lines.length - old.length;
    for (let start = hunk.isAtEnd ? Math.max(from, last) : from; start <= last; start++)
      if (old.every((line, step) => lines[start + step] === line)) return { start, spare };
  }
  return undefined;
}

/** Applies hunks. Undefined unless all match exactly: clients accept loose matches too, but we can't tell where. */
export function patchedText(text: string, hunks: readonly PatchHunk[]): string | undefined {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const [done, appended]: [string[][], string[][]] = [[], []];
  let [from, copied] = [0, 0];
  for (const hunk of hunks) {
    const { anchor } = hunk;
    if (anchor !== "") {
      const exact = lines.indexOf(anchor, from);
      from = 1 + (exact >= 0 ? exact : lines.findIndex((line, at) => at >= from && line.trim() === anchor.trim()));
      if (from === 0) return undefined;
    }
    const place = placeOfHunk(lines, hunk, from);
    if (!place) return undefined;
    const added = hunk.new.slice(0, hunk.new.length - place.spare);
    if (hunk.old.length === place.spare) appended.push(added);
    else {
      done.push(lines.slice(copied, place.start), added);
      from = copied = place.start + hunk.old.length - place.spare;
    }
  }
  return [...done, lines.slice(copied), ...appended]
    .flat()
    .map((line) => `${line}\n`)
    .join("");
}

/** The files of a patch in Codex's format. A move deletes one file and writes another. */
export function patchEdits(patch: string): PatchEdit[] {
  return unixText(patch)
    .split(/^[ \t]*\*\*\* (?=(?:Add|Update|Delete) File: )/m)
    .slice(1)
    .flatMap((section): PatchEdit[] => {
      const [head = "", ...rest] = section.trimEnd().split("\n");
      const path = head.slice(head.indexOf(":") + 1).trim();
      const lines = rest.filter((line) => !line.startsWith("*** "));
      if (head.startsWith("Delete")) return [{ path, deletes: true }];
      if (head.startsWith("Add")) return [{ path, content: lines.map((line) => `${line.slice(1)}\n`).join("") }];
      const movedTo = /^\*\*\* Move to: (.*)/.exec(rest[0] ?? "")?.[1]?.trim();
      const hunks = hunksIn(rest.filter((line) => line === "*** End of File" || !line.startsWith("*** ")));
      const replacements = hunks.map((hunk) => ({ old: hunk.old.join("\n"), new: hunk.new.join("\n") }));
      if (movedTo === undefined || movedTo === path) return [{ path, replacements, hunks }];
      return [
        { path, deletes: true },
        { path: movedTo, replacements, hunks, source: relative(dirname(movedTo), path) },
      ];
    });
}
