import { unixText } from "../../../lib/base/text.ts";
import { filledDocument } from "../../../lib/formats/template.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import { APPLIED_PATH } from "../../model/config/paths.ts";
import { AGENTS_DIR } from "../../model/rules/locations.ts";
import { type Applied, parseApplied } from "../../store/release/applied.ts";
import type { RepoReader } from "../../store/repo-reader.ts";

async function readTemplate(
  reader: RepoReader,
  tree: TreeId,
  applied: Applied,
  path: string,
): Promise<{ text: string | undefined } | undefined> {
  // Loaded on demand: it needs node:crypto and node:zlib, which a plain commit should not pay for.
  const { loadCommittedRelease, templateIn } = await import("../../store/release/committed-release.ts");
  const release = await loadCommittedRelease(reader, tree, applied.version);
  if (!release || release.damage.length > 0) return undefined;
  const template = templateIn(release, path.slice(`${AGENTS_DIR}/`.length));
  return { text: template && filledDocument(unixText(template), applied.values) };
}

/**
 * A rule or role as the installed release ships it, before and after a commit. Undefined if the file is not the
 * release's, or the commit lacks an undamaged release.
 */
export async function readShippedTexts(
  reader: RepoReader,
  parent: TreeId,
  result: TreeId,
  path: string,
): Promise<{ before: string | undefined; after: string | undefined } | undefined> {
  const [was, is] = await Promise.all(
    [parent, result].map(async (tree) => parseApplied((await reader.repository.trees.text(tree, APPLIED_PATH)) ?? "")),
  );
  const wasShipped = was?.releaseFiles.includes(path);
  if (!is || !(wasShipped || is.releaseFiles.includes(path))) return undefined;
  const before = was && wasShipped ? await readTemplate(reader, parent, was, path) : undefined;
  const after = await readTemplate(reader, result, is, path);
  return after && { before: before?.text, after: after.text };
}
