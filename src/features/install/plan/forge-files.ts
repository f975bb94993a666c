import { join } from "node:path";
import { branchChoices } from "../../../core/model/config/loosenings.ts";
import { HOME_PATH } from "../../../core/model/config/paths.ts";
import { PACKS_DIR } from "../../../core/model/packs/names.ts";
import { blockContent, withBlock } from "../../../lib/formats/marked-block.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import { writerJobPath } from "../../../tools/forges/gate-files.ts";
import { forgeNamed } from "../../../tools/forges/registry.ts";
import { textIn } from "../package/release.ts";
import { jobPathOf, shippedFiles } from "../package/shipped.ts";
import { blockEdit, type FileEdit } from "./file-edits.ts";
import { readProjectFiles } from "./forge-inputs.ts";
import type { Installation } from "./installation.ts";

const RULES_FOLDER = ".agents/rules/";

/** The CODEOWNERS block is written once, for the owner to fill in, and removed only if it is still all comments. */
function ownersEdit(path: string, guarded: readonly string[], wanted: boolean): FileEdit {
  const lines = [
    "# Review by an owner is what really guards these. Name the owner, and uncomment.",
    ...guarded.map((one) => `# ${one} @owner`),
  ];
  const removal = blockEdit(path, "hash", undefined);
  const rewrite = (text: string | undefined): string | undefined => {
    const block = blockContent(text ?? "", "hash");
    if (wanted) return block === undefined ? withBlock(text ?? "", lines.join("\n"), "hash") : text;
    return /^[^#\n]/m.test(block ?? "") ? text : removal.rewrite(text);
  };
  return { path, why: "a suggestion, commented out", isRemoval: !wanted, rewrite };
}

/** A CODEOWNERS file from before packs guards the rules alone. The file is the owner's, so this only gives the line. */
export function packOwnersAdvice(path: string, text: string, patternOf: (path: string) => string): string[] {
  const [rules, packs] = [patternOf(RULES_FOLDER), patternOf(`${PACKS_DIR}/`)];
  const line = text.split(/\r?\n/).findLast((one) => one.split(/\s+/).includes(rules));
  if (line === undefined || text.includes(packs)) return [];
  return [
    `${path} names ${RULES_FOLDER} and not ${PACKS_DIR}/, whose rules bind as well. Add this line: ${line.trim().replace(rules, () => packs)}`,
  ];
}

const WRITER_NOTES: Record<string, string> = {
  "index-job": "after a merge, it pushes the refreshed index and agents' files",
  comment: "it keeps one comment on a pull request, and runs nothing from the change",
};

/** The blocks for the forge's own files, such as CODEOWNERS. `planShippedFiles` handles the CI job's file. */
export function planForgeFiles(
  { repository: { root }, release, choices, applied, asked, policy, wants }: Installation,
  otherJobs: ReadonlyMap<string, string>,
): {
  edits: FileEdit[];
  advice: string[];
} {
  const forge = forgeNamed(choices.values.forge);
  if (!forge) return { edits: [], advice: [] };
  const jobPath = jobPathOf(forge, choices.values);
  const { includedFrom, inspect, ownersPatterns = [jobPath] } = forge.job;
  const wanted = wants("ci");
  const isNew = wanted && (applied?.values.forge !== forge.name || applied.without.includes("ci"));
  const findPath = (paths: string[]): string => paths.find((path) => readStat(join(root, path))) ?? paths[0] ?? "";
  const template = findPath(forge.templatePaths);
  const governed = [`${HOME_PATH}/`, ...policy.kernel.files, `${policy.kernel.rfcs}/`, RULES_FOLDER, `${PACKS_DIR}/`];
  const patternOf = forge.layout?.ownersPattern ?? ((path: string): string => `/${path}`);
  const owners = findPath(forge.ownersPaths);
  // CODEOWNERS paths are covered too: a forge reads only the first that it finds, so a new one could replace this one.
  const guarded = [...governed, ...ownersPatterns, ...forge.ownersPaths].map(patternOf);
  const asksAlready = /^Ledger:/im.test(readText(join(root, template)) ?? "");
  const edits: FileEdit[] = [];
  // CODEOWNERS and the template are the owner's to reword or delete, so only the first install writes them.
  if (isNew || !wanted) edits.push(ownersEdit(owners, guarded, wanted));
  if (!wanted) edits.push(blockEdit(template, "html", undefined));
  else if (isNew && !asksAlready && release)
    edits.push(blockEdit(template, "html", textIn(release, "templates/pull-request.md"), "asks for the line"));
  const advice = isNew ? [forge.settingsAdvice(policy.merges.style)] : [];
  if (wanted && applied && release && applied.version !== release.version)
    advice.push(...packOwnersAdvice(owners, readText(join(root, owners)) ?? "", patternOf));
  const shipped = release ? [...shippedFiles(release, choices, policy)] : [];
  // A file that was installed before and is gone now was deleted by its owner.
  const newWriters = shipped.filter(
    ([path, { offer = "" }]) =>
      offer in WRITER_NOTES && !applied?.releaseFiles.includes(path) && !readStat(join(root, path)),
  );
  const otherParts = choices.without.filter((part) => !(part in WRITER_NOTES));
  for (const [path, { offer = "" }] of newWriters)
    advice.push(
      `${path} is a new job that writes: ${WRITER_NOTES[offer]}. Its first lines say more. To leave it out: --without ${[...otherParts, offer].join()}`,
    );
  if (includedFrom && !wanted) edits.push(blockEdit(includedFrom, "hash", undefined, "a marked block"));
  if (includedFrom && wanted && release) {
    // Inspect the project as it will be: with the job's file, and the optional files that this run asks for.
    const planned = shipped.filter(([path, { offer }]) => path === jobPath || asked.includes(offer ?? ""));
    const texts = [...planned, ...newWriters].map(([path, { text }]) => [path, text] as const);
    const files = readProjectFiles(root, new Map([...texts, ...otherJobs]));
    const leftOut = choices.without.map((name) => writerJobPath(jobPath, name));
    const read = (path: string): string | undefined => (leftOut.includes(path) ? undefined : files.read(path));
    const { text, problems, note } = inspect({ ...files, read }, { path: jobPath, branches: branchChoices(policy) });
    if (text !== undefined) edits.push({ path: includedFrom, why: "a marked block", rewrite: () => text });
    advice.push(...problems.map(({ cause, fix }) => `${cause} ${fix}`), ...(note ? [note] : []));
  }
  return { edits, advice };
}
