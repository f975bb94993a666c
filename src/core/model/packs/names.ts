import { isId } from "../../../lib/formats/values.ts";

export const PACKS_DIR = ".agents/packs";

/** Lower case only, so that two packs never share a folder on a file system that ignores case. */
const NAME = "[a-z0-9][a-z0-9_-]{0,39}";
const WHOLE_NAME = new RegExp(`^${NAME}$`);
const IN_PACK = new RegExp(`^\\.agents/packs/(${NAME})/(.+)$`, "s");

export function isPackName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

export function packFolder(pack: string): string {
  return `${PACKS_DIR}/${pack}`;
}

/** The pack that holds a path, and the path within that pack's folder. */
export function placeInPack(path: string): { pack: string; file: string } | undefined {
  const [, pack, file = ""] = IN_PACK.exec(path) ?? [];
  return pack === undefined ? undefined : { pack, file };
}

/** The pack of an entry that is known as `org/ID`. Undefined for an ID of this ledger. */
export function packOfId(id: string): string | undefined {
  const slash = id.indexOf("/");
  return slash > 0 && isPackName(id.slice(0, slash)) && isId(id.slice(slash + 1)) ? id.slice(0, slash) : undefined;
}

/** The ID by which we know an entry that a pack's file names. With no pack, the ID as it is. */
export function idInPack(pack: string | undefined, id: string): string {
  return pack === undefined ? id : `${pack}/${id}`;
}

/** An ID as we store it, however it was typed: `INC-7K3QXM`, or `org/INC-7K3QXM`. */
export function normalizeId(typed: string): string {
  const slash = typed.indexOf("/") + 1;
  return typed.slice(0, slash).toLowerCase() + typed.slice(slash).toUpperCase();
}

/** An entry's file, from the top of the repository. `path` is relative to the ledger's folder, or to its pack's. */
export function fileOfEntry(ledgerDir: string, { id, path }: { id: string; path: string }): string {
  const pack = packOfId(id);
  return `${pack === undefined ? ledgerDir : `${packFolder(pack)}/entries`}/${path}`;
}
