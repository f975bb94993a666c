import { join } from "node:path";
import { short } from "../core/checks/wording/wording.ts";
import { findTakenEntries } from "../core/judge/taken-entries.ts";
import type { Project } from "../core/store/project.ts";
import { toolFor } from "../core/store/user-paths.ts";
import { clip, printable } from "../lib/base/text.ts";
import { readStat } from "../lib/system/read.ts";
import { printStderr } from "./print.ts";

/** Names the entries that a rollback took, which the working tree therefore lacks. */
export async function warnOfTakenEntries({ repository, reader, policy }: Project): Promise<void> {
  const tool = toolFor(repository);
  for (const { id, title, rollback, from, files } of await findTakenEntries(reader, policy)) {
    if (files.some(({ path }) => readStat(join(repository.root, path)))) continue;
    const took = `warning: the rollback ${short(rollback)} took ${id}`;
    printStderr(
      title === undefined
        ? `${took}. No refresh puts it back, since it may be invalid, or hold a secret or text that was redacted since. Read it, and then: ${tool} restore ${id}@${short(from)}`
        : `${took} (${printable(clip(title, 100))}). The next refresh puts it back: ${tool} index --stage`,
    );
  }
}
