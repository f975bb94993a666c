import { join } from "node:path";
import { makeScratchFolder } from "../system/scratch-folder.ts";
import { remove, writeFile } from "../system/write.ts";
import { gitFailure, runGit } from "./process.ts";

/** A three-way merge of texts; undefined when they conflict. */
export async function mergeTexts(base: string, ours: string, theirs: string): Promise<string | undefined> {
  const folder = makeScratchFolder("ledgerline-merge");
  try {
    for (const [name, text] of Object.entries({ base, ours, theirs })) writeFile(join(folder, name), text);
    const args = ["merge-file", "-p", ...["ours", "base", "theirs"].map((name) => join(folder, name))];
    const { status, stdout, stderr } = await runGit(folder, args);
    if (status > 127) throw gitFailure(args, stderr);
    return status === 0 ? stdout.toString() : undefined;
  } finally {
    remove(folder);
  }
}

/** Merges into the file `ours`, leaving conflict markers. Returns whether the merge was clean. */
export async function mergeFiles(folder: string, base: string, ours: string, theirs: string): Promise<boolean> {
  const labels = ["-L", "ours", "-L", "base", "-L", "theirs"];
  const args = ["merge-file", ...labels, ours, base, theirs];
  const { status, stderr } = await runGit(folder, args);
  if (status > 127) throw gitFailure(args, stderr);
  return status === 0;
}
