import { gunzipSync } from "node:zlib";
import { isRegularFile } from "../../../lib/git/tree-format.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import { unpackTar } from "../../../lib/system/tar.ts";
import { RELEASES_PATH } from "../../model/config/paths.ts";
import type { RepoReader } from "../repo-reader.ts";
import { isOsMetadataFile, MANIFEST_NAME, releaseDamageIn } from "./release-manifest.ts";

/** A release's folder as a commit holds it. Its paths are relative to that folder. */
export interface CommittedRelease {
  files: Map<string, Buffer>;
  /** The text of SHA256SUMS. Undefined if it is missing or malformed. */
  manifest: string | undefined;
  /** The files that differ from the manifest, are missing, or don't belong. */
  damage: string[];
}

async function readFolder({ repository: { trees, objects } }: RepoReader, folder: string): Promise<CommittedRelease> {
  const listed = (await trees.files(folder)).filter(({ path }) => !isOsMetadataFile(path));
  const contents = listed.map(
    async (file) =>
      [file.path, isRegularFile(file) ? (await objects.read(file.objectId)).content : Buffer.alloc(0)] as const,
  );
  const files = new Map(await Promise.all(contents));
  const manifest = files.get(MANIFEST_NAME)?.toString() ?? "";
  if (!/^(?:[\da-f]{64} {2}.+\n)+$/.test(manifest)) return { files, manifest: undefined, damage: [MANIFEST_NAME] };
  return { files, manifest, damage: releaseDamageIn({ stored: files }) };
}

export async function loadCommittedRelease(
  reader: RepoReader,
  tree: TreeId,
  version: string,
): Promise<CommittedRelease | undefined> {
  const folder = await reader.repository.trees.folder(tree, `${RELEASES_PATH}/${version}`);
  return folder === undefined ? undefined : reader.once(`release ${folder}`, () => readFolder(reader, folder));
}

/** Reads a template from a release's undamaged files. 0.1.0 stores it as a plain file, later releases in an archive. */
export function templateIn({ files, manifest, damage }: CommittedRelease, name: string): string | undefined {
  const wanted = `templates/${name}`;
  for (const [path, bytes] of manifest === undefined ? [] : files) {
    if (damage.includes(path)) continue;
    if (path === wanted) return bytes.toString();
    if (!path.startsWith("lib/archive-")) continue;
    try {
      const template = unpackTar(gunzipSync(bytes)).get(wanted);
      if (template) return template.toString();
    } catch {
      // A later release may pack its archives in another way.
    }
  }
  return undefined;
}
