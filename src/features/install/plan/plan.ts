import { join } from "node:path";
import { editsOf, findStaleFiles } from "../../../core/apply/derived-files.ts";
import { APPLIED_PATH, HOME_PATH, LAUNCHER_PATH, RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { INDEX_NAME } from "../../../core/model/ledger/ledger-index.ts";
import { rulesIn } from "../../../core/model/rules/rulebook.ts";
import { loadIndex } from "../../../core/store/ledger/load-index.ts";
import { appliedText } from "../../../core/store/release/applied.ts";
import { withEdits } from "../../../core/store/snapshot.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { unique } from "../../../lib/base/text.ts";
import { tidyJson } from "../../../lib/formats/tidy-json.ts";
import { readStat } from "../../../lib/system/read.ts";
import { agentsFilePath, wiredAgents } from "../../../tools/clients/files/plan-agent-files.ts";
import { GENERATED_ATTRIBUTES } from "../../../tools/forges/registry.ts";
import { findHookSite, planHooks } from "../hook-managers/plan-hooks.ts";
import { MCP } from "../package/catalog.ts";
import { textIn } from "../package/release.ts";
import { findAdvice } from "./advice.ts";
import { listAgentFileEdits, mcpEdits } from "./agent-files.ts";
import { launcherFiles, POWERSHELL_PATH, planClone } from "./clone.ts";
import { blockEdit, type FileEdit, joinedByPath, jsonEdit, planFileEdit, wholeFileEdit } from "./file-edits.ts";
import { planForgeFiles } from "./forge-files.ts";
import type { Installation } from "./installation.ts";
import { planShippedFiles } from "./shipped-files.ts";
import type { InstallPlan, PlanItem } from "./steps.ts";
import { planTestsJobFile } from "./tests-job-file.ts";
import type { Decision } from "./three-way.ts";

async function listOwnEdits({ repository, applied, release, policy, wants }: Installation): Promise<FileEdit[]> {
  const index = `${policy.ledger.dir}/${INDEX_NAME}`;
  const { scripts } = await findHookSite(repository);
  const pattern = (path: string): string => (path.includes(" ") ? JSON.stringify(`/${path}`) : `/${path}`);
  const attributes = [
    `${pattern(index)} merge=ledgerline`,
    "**/.agents/rules.md merge=ledgerline",
    ...(wants("agents") ? [`${pattern(agentsFilePath(repository.root))} merge=ledgerline`] : []),
    ...[`${HOME_PATH}/bin`, ...scripts].map((folder) => `${pattern(`${folder}/*`)} text=auto eol=lf`),
    "ledgerline.sh text eol=lf",
    // No line end is converted, Git LFS takes no file, and GitHub and GitLab fold the diff.
    `/${RELEASES_PATH}/** -text -filter ${GENERATED_ATTRIBUTES.join(" ")}`,
  ];
  const unignored =
    '# Projects often ignore "bin" and "lib", and all of this must be committed.\n!/bin/\n!/releases/\n!/releases/**\n.DS_Store\n';
  const schema = release && textIn(release, "config.schema.json");
  const launchers = release && launcherFiles(release);
  const edits = [
    blockEdit(".gitattributes", "hash", release && attributes.join("\n"), "a marked block"),
    wholeFileEdit(`${HOME_PATH}/.gitignore`, release && unignored),
    // An upgrade reformats the schema, since Prettier rejects the layout of the file that 0.1.0 stored.
    jsonEdit(`${HOME_PATH}/config.schema.json`, schema && tidyJson(JSON.parse(schema)), {
      afresh: applied?.version !== release?.version,
    }),
    wholeFileEdit(LAUNCHER_PATH, launchers?.get(LAUNCHER_PATH), { executable: true }),
    wholeFileEdit(POWERSHELL_PATH, launchers?.get(POWERSHELL_PATH)),
  ];
  if (!release || readStat(join(repository.root, index))) return edits;
  const { expected } = await loadIndex(workingSnapshot(repository), policy.ledger.dir);
  return [wholeFileEdit(index, expected), ...edits];
}

/** The edits to derived files, based on the rules as they will be once the plan is applied. */
async function listDerivedEdits(
  { repository, release, choices, policy, wants }: Installation,
  planned: readonly PlanItem[],
): Promise<FileEdit[]> {
  const edits = planned.filter(({ steps }) => steps.length > 0).map(({ path, after }) => [path, after] as const);
  const snapshot = withEdits(workingSnapshot(repository), new Map(edits));
  // Agents' files are planned below instead: `findStaleFiles` would use the current agents, which this plan may change.
  const agents = { findSign: () => undefined, planFiles: async () => new Map() };
  const { stale, book } = await findStaleFiles({ policy, agents }, snapshot, { only: "rules" });
  // An uninstall leaves the trigger indexes only where the owner has rules of their own.
  const keepsIndexes = release !== undefined || (book !== undefined && rulesIn(book).length > 0);
  return [
    ...[...editsOf(stale)].map(([path, text]) => wholeFileEdit(path, keepsIndexes ? text : undefined)),
    ...listAgentFileEdits(repository.root, release ? wiredAgents(choices) : [], wants("agents") ? book : undefined),
    ...mcpEdits(release && choices.with?.includes(MCP) ? wiredAgents(choices) : []),
  ];
}

/** Compares the applied release, the requested one and the project, without writing anything. */
export async function planInstallation(
  installation: Installation,
  decisions: ReadonlyMap<string, Decision>,
): Promise<InstallPlan> {
  const { repository, release, choices, applied, wants } = installation;
  const tests = await planTestsJobFile(installation, decisions);
  const { items, ...files } = await planShippedFiles(installation, tests.otherDecisions);
  items.push(...tests.items);
  files.ownerFiles = unique([...files.ownerFiles, ...tests.written.keys()]);
  const forge = planForgeFiles(installation, tests.written);
  // In a project that chose `--without hooks`, hooks that someone installed by hand are left alone.
  const leavesHooks = release && !wants("hooks") && (applied?.without.includes("hooks") ?? true);
  const hooks = leavesHooks ? { items: [], advice: [] } : await planHooks(repository, wants("hooks"));
  const record = jsonEdit(
    APPLIED_PATH,
    release && appliedText({ ...applied, format: 1, version: release.version, ...choices, ...files }),
  );
  const edited = joinedByPath([
    ...(await listDerivedEdits(installation, items)),
    ...forge.edits,
    ...(await listOwnEdits(installation)),
    record,
  ]).flatMap((edit) => planFileEdit(repository.root, edit));
  const clone = await planClone(repository, release);
  return {
    // The hooks are written last and removed first, so that no hook ever calls a launcher that is missing.
    items: release ? [...items, ...edited, ...clone, ...hooks.items] : [...hooks.items, ...items, ...edited, ...clone],
    advice: [
      ...(release ? [...(await findAdvice(installation)), ...hooks.advice, ...forge.advice] : []),
      ...tests.advice,
    ],
  };
}
