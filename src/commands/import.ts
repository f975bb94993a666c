import { resolve } from "node:path";
import { withLock } from "../files/lock.ts";
import { realPath, statOf } from "../files/read.ts";
import { wrongCall } from "../text/failure.ts";
import { importLedger } from "./import/ledger-file.ts";
import { importRules } from "./import/rule-folder.ts";
import type { FormatOption } from "./shared/output.ts";
import { openProject } from "./shared/project.ts";

export interface ImportOptions extends FormatOption {
  dryRun?: boolean;
}

export async function run(typed: string, options: ImportOptions): Promise<void> {
  const project = await openProject();
  const place = realPath(resolve(typed));
  const stat = statOf(place);
  if (!stat)
    throw wrongCall(`There is no file or folder ${typed}. Give a Markdown file of lessons, or a folder of rules.`);
  const importer = stat.isDirectory() ? importRules : importLedger;
  await withLock(project.repository.stateDir, () => importer(project, { typed, place }, options));
}
