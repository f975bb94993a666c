import { valueOr } from "../../../lib/base/result.ts";
import type { TreeFile, TreeId, Trees } from "../../../lib/git/trees.ts";
import type { ConfigChange, KernelFileChange } from "../../checks/change.ts";
import { isChanged, readSides } from "../../checks/sides.ts";
import { VERSION_IN_FRONT_MATTER } from "../../model/config/policy.ts";
import type { Policy } from "../../model/config/schema.ts";
import { readKernel, versionInFile } from "../../model/kernel/kernel.ts";
import type { ChangeContext } from "../change-context.ts";

export async function readConfigChange({
  reader,
  trees,
  isAdoption,
  policyCommit,
}: ChangeContext): Promise<ConfigChange | undefined> {
  const sides = await readSides(trees, (tree) => reader.configIn(tree));
  return isChanged(sides, Object.is) ? { sides, isAdoption, policyCommit } : undefined;
}

/** Where a kernel file is under another config. A file that it drops and one that it adds are paired as a move. */
function pathUnder(other: Policy | undefined, policy: Policy, path: string): string {
  const [ours, theirs] = [policy.kernel.files, other?.kernel.files ?? policy.kernel.files];
  const dropped = ours.filter((file) => !theirs.includes(file));
  return theirs.filter((file) => !ours.includes(file))[dropped.indexOf(path)] ?? path;
}

/** A kernel file's text. A symlink or a submodule is never followed: its object id stands in for the text. */
export async function guardedText(trees: Trees, file: TreeFile | undefined): Promise<string | undefined> {
  return file && ((await trees.textOf(file)) ?? `(link ${file.objectId})`);
}

async function versionOf(
  trees: Trees,
  tree: TreeId,
  { kernel }: Policy,
  path: string,
): Promise<{ path: string; value: string | undefined }> {
  if (kernel.version !== VERSION_IN_FRONT_MATTER) {
    return { path: kernel.version, value: versionInFile((await trees.text(tree, kernel.version)) ?? "") };
  }
  // A kernel file with no version of its own uses that of the first kernel file that has one.
  for (const holder of [path, ...kernel.files]) {
    const { version } = readKernel((await trees.text(tree, holder)) ?? "");
    if (version !== undefined) return { path: holder, value: version };
  }
  return { path, value: undefined };
}

async function readKernelFile(
  { reader, policy, trees: sides }: ChangeContext,
  path: string,
): Promise<KernelFileChange[]> {
  const { trees } = reader.repository;
  const policyIn = async (tree: TreeId): Promise<Policy> => valueOr(await reader.configIn(tree)) ?? policy;
  const files = await readSides(sides, async (tree) => {
    const [stayed, moved] = [await trees.file(tree, path), pathUnder(await policyIn(tree), policy, path)];
    return (moved !== path && (await trees.file(tree, moved))) || stayed;
  });
  if (!isChanged(files, (a, b) => a?.objectId === b?.objectId && a?.path === b?.path)) return [];
  const resultPath = files.result?.path ?? path;
  const [before, after, text] = await Promise.all([
    versionOf(trees, sides.target, policy, path),
    versionOf(trees, sides.result, await policyIn(sides.result), resultPath),
    readSides(files, (file) => guardedText(trees, file)),
  ]);
  const version = { path: after.path, target: before.value, result: after.value };
  const isMoved = isChanged(await readSides(files, async (file) => file?.path), Object.is);
  return [{ path: isMoved ? path : resultPath, resultPath, text, version, lastValidVersion: undefined }];
}

export async function readKernelChanges(context: ChangeContext): Promise<KernelFileChange[]> {
  if (context.isAdoption) return [];
  return (await Promise.all(context.policy.kernel.files.map((path) => readKernelFile(context, path)))).flat();
}
