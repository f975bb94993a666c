import { listFilesInTree } from "../../lib/git/listing.ts";
import type { Finding } from "../checks/finding.ts";
import { runTipChecks } from "../checks/run-checks.ts";
import { pathsInUse } from "../model/rules/dead-paths.ts";
import { rulesIn } from "../model/rules/rulebook.ts";
import { findDeadPathsInTree } from "../store/rules/find-dead-paths.ts";
import { indexStateOf } from "./change/index-change.ts";
import { findModifiedPackFiles } from "./change/pack-facts.ts";
import { ruleStateIn } from "./change/rule-facts.ts";
import { readSecretsOfRfcs } from "./change/secret-facts.ts";
import type { ChangeContext } from "./change-context.ts";

const HOOK_FILES = /^(?:\.husky|\.githooks|\.lefthook|hooks|\.claude\/hooks)\/|^\.?lefthook\.|^\.pre-commit-config\./;

/** Finds problems in the current state of an audited branch's tip, whichever commit caused them. */
export async function judgeTip(context: ChangeContext): Promise<Finding[]> {
  const { reader, policy, trees, ledgers } = context;
  const { repository } = reader;
  const [files, loaded, index, config] = await Promise.all([
    repository.trees.files(ledgers.result.tree),
    reader.entriesIn(ledgers.result),
    indexStateOf(reader, ledgers.result),
    reader.configIn(trees.result),
  ]);
  const rules = await ruleStateIn(context, trees.result);
  const hooks = await listFilesInTree(repository, trees.result, (path) => HOOK_FILES.test(path));
  const hookTexts = await Promise.all(hooks.map(async (file) => (await repository.trees.textOf(file)) ?? ""));
  const names = files.map(({ path }) => path);
  const deadPaths = await findDeadPathsInTree(repository, trees.result, pathsInUse(rulesIn(rules.book)));
  return runTipChecks({
    deadPaths,
    packDamage: await findModifiedPackFiles(context, trees.result),
    policy,
    config,
    dir: ledgers.result.dir,
    names,
    ...loaded,
    index,
    rules,
    rfcSecrets: await readSecretsOfRfcs(context, trees.result),
    hookTexts,
  });
}
