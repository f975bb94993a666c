import { type DecodedText, firstInvalidLine } from "../base/bytes.ts";
import { decodeText } from "../base/text.ts";
import { type GitObject, isCutOff, type ObjectReader } from "./objects.ts";
import {
  differingItems,
  findItem,
  isFolder,
  isRegularFile,
  itemsHolding,
  NO_TREE,
  type RawTree,
  type TreeItem,
  writeTree,
} from "./tree-format.ts";

/** A tree's object id; undefined is the empty tree. */
export type TreeId = string | undefined;

export interface TreeFile {
  path: string;
  mode: string;
  objectId: string;
}

export interface FileDifference {
  path: string;
  before: TreeFile | undefined;
  after: TreeFile | undefined;
}

const CACHE_BYTES = 8 * 1024 * 1024;

/** A blob's text. A truncated one ends with the blob's id, so blobs that differ only past the cut still differ. */
function textOfBlob(blob: GitObject): string {
  return isCutOff(blob) ? `${decodeText(blob.content)}\n${blob.id}\n` : decodeText(blob.content);
}

/** Reads trees through the one `cat-file` process, and caches them. */
export class Trees {
  private cache = new Map<string, Promise<RawTree>>();
  private older = new Map<string, Promise<RawTree>>();
  private cachedBytes = 0;

  constructor(private readonly objects: ObjectReader) {}

  async item(tree: TreeId, path: string): Promise<TreeItem | undefined> {
    let item: TreeItem | undefined = tree === undefined ? undefined : { name: "", mode: "40000", objectId: tree };
    for (const name of path.split("/")) {
      if (!item || !isFolder(item)) return undefined;
      item = findItem(await this.readRaw(item.objectId), name);
    }
    return item;
  }

  async folder(tree: TreeId, path: string): Promise<TreeId> {
    const item = await this.item(tree, path);
    return item && isFolder(item) ? item.objectId : undefined;
  }

  async file(tree: TreeId, path: string): Promise<TreeFile | undefined> {
    const item = await this.item(tree, path);
    return item && !isFolder(item) ? { path, mode: item.mode, objectId: item.objectId } : undefined;
  }

  /** A file's text. Undefined for a symlink or a submodule. */
  async textOf(file: Omit<TreeFile, "path"> | undefined): Promise<string | undefined> {
    return file && isRegularFile(file) ? textOfBlob(await this.objects.read(file.objectId)) : undefined;
  }

  /** A file's text, and the number of its first line with invalid bytes, if any. */
  async readDecoded(file: TreeFile): Promise<DecodedText> {
    if (!isRegularFile(file)) return { text: undefined };
    const blob = await this.objects.read(file.objectId);
    return { text: textOfBlob(blob), invalidLine: firstInvalidLine(blob.content) };
  }

  async text(tree: TreeId, path: string): Promise<string | undefined> {
    return this.textOf(await this.file(tree, path));
  }

  async files(tree: TreeId): Promise<TreeFile[]> {
    return (await this.differences(undefined, tree)).flatMap(({ after }) => after ?? []);
  }

  async differences(before: TreeId, after: TreeId, prefix = ""): Promise<FileDifference[]> {
    if (before === after) return [];
    const [left, right] = await Promise.all([this.readRaw(before), this.readRaw(after)]);
    const found: FileDifference[] = [];
    const deeper: Promise<FileDifference[]>[] = [];
    for (const [old, now] of differingItems(left, right)) {
      const item = (now ?? old) as TreeItem;
      const path = prefix + item.name;
      const asFile = (side: TreeItem | undefined): TreeFile | undefined =>
        side && { path, mode: side.mode, objectId: side.objectId };
      if (isFolder(item)) deeper.push(this.differences(old?.objectId, now?.objectId, `${path}/`));
      else found.push({ path, before: asFile(old), after: asFile(now) });
    }
    return deeper.length === 0 ? found : found.concat((await Promise.all(deeper)).flat());
  }

  /** Reads a tree recursively, and returns a function that finds the files whose names contain an ASCII string. */
  async searchable(tree: string): Promise<(text: string) => TreeFile[]> {
    const folders: [prefix: string, raw: RawTree][] = [];
    const enter = async (id: string, prefix: string): Promise<void> => {
      const raw = await this.readRaw(id);
      folders.push([prefix, raw]);
      await Promise.all(
        itemsHolding(raw, "40000 ")
          .filter(isFolder)
          .map(({ name, objectId }) => enter(objectId, `${prefix}${name}/`)),
      );
    };
    await enter(tree, "");
    return (text) =>
      folders.flatMap(([prefix, raw]) =>
        itemsHolding(raw, text)
          .filter((item) => !isFolder(item))
          .map(({ name, mode, objectId }) => ({ path: prefix + name, mode, objectId })),
      );
  }

  /** The top-level names under which two trees differ. */
  async differingTopLevelNames(before: TreeId, after: TreeId): Promise<Set<string>> {
    const [left, right] = await Promise.all([this.readRaw(before), this.readRaw(after)]);
    return new Set(differingItems(left, right).map(([old, now]) => (now ?? old)?.name ?? ""));
  }

  /** Builds an in-memory tree with some files replaced. Undefined removes a file, and any folder left empty. */
  async withFiles(tree: TreeId, files: ReadonlyMap<string, Omit<TreeFile, "path"> | undefined>): Promise<TreeId> {
    if (files.size === 0) return tree;
    const items = new Map(itemsHolding(await this.readRaw(tree), " ").map((item) => [item.name, item]));
    const deeper = new Map<string, Map<string, Omit<TreeFile, "path"> | undefined>>();
    for (const [path, file] of files) {
      const [name = "", rest] = path.split(/\/(.*)/s);
      if (rest !== undefined) deeper.set(name, (deeper.get(name) ?? new Map()).set(rest, file));
      else if (file) items.set(name, { name, mode: file.mode, objectId: file.objectId });
      else items.delete(name);
    }
    for (const [name, inside] of deeper) {
      const old = await this.folder(tree, name);
      const objectId = await this.withFiles(old, inside);
      if (objectId !== undefined) items.set(name, { name, mode: "40000", objectId });
      else if (old !== undefined) items.delete(name);
    }
    const all = [...items.values()];
    return all[0] && this.objects.addUnwritten("tree", writeTree(all), all[0].objectId.length);
  }

  private readRaw(tree: TreeId): Promise<RawTree> | RawTree {
    if (tree === undefined) return NO_TREE;
    let raw = this.cache.get(tree) ?? this.older.get(tree);
    if (raw) return raw;
    raw = this.objects.read(tree).then(({ content }) => {
      this.cachedBytes += content.length + 400;
      return { bytes: content.toString("latin1"), idLength: tree.length / 2 };
    });
    // An audit passes through every tree of a history, so the cache keeps only two generations.
    if (this.cachedBytes > CACHE_BYTES) [this.older, this.cache, this.cachedBytes] = [this.cache, new Map(), 0];
    this.cache.set(tree, raw);
    return raw;
  }
}
