/** One entry of a git tree object. */
export interface TreeItem {
  name: string;
  mode: string;
  objectId: string;
}

/** A tree object's bytes as a latin1 string, which is much cheaper to search and compare than a buffer. */
export interface RawTree {
  bytes: string;
  idLength: number;
}

export const NO_TREE: RawTree = { bytes: "", idLength: 0 };

export function isFolder({ mode }: { mode: string }): boolean {
  return mode === "40000";
}

export function isRegularFile({ mode }: { mode: string }): boolean {
  return mode.startsWith("100");
}

const ASCII = /^[ -~]*$/;

function endOfRecord({ bytes, idLength }: RawTree, at: number): number {
  const nameEnd = bytes.indexOf("\0", at);
  return nameEnd < 0 ? bytes.length : nameEnd + 1 + idLength;
}

function itemAt(tree: RawTree, at: number, end: number): TreeItem {
  const space = tree.bytes.indexOf(" ", at);
  const name = tree.bytes.slice(space + 1, end - tree.idLength - 1);
  return {
    mode: tree.bytes.slice(at, space).replace(/^0/, ""),
    name: ASCII.test(name) ? name : Buffer.from(name, "latin1").toString(),
    objectId: Buffer.from(tree.bytes.slice(end - tree.idLength, end), "latin1").toString("hex"),
  };
}

export function findItem(tree: RawTree, name: string): TreeItem | undefined {
  const wanted = `${ASCII.test(name) ? name : Buffer.from(name).toString("latin1")}\0`;
  if (!tree.bytes.includes(wanted)) return undefined;
  for (let at = 0; at < tree.bytes.length; ) {
    const end = endOfRecord(tree, at);
    if (tree.bytes.startsWith(wanted, tree.bytes.indexOf(" ", at) + 1)) return itemAt(tree, at, end);
    at = end;
  }
  return undefined;
}

/** Git sorts a folder as if its name ended in a slash. */
function sortKey(tree: RawTree, at: number, end: number): string {
  const space = tree.bytes.indexOf(" ", at);
  return tree.bytes.slice(space + 1, end - tree.idLength - 1) + (tree.bytes.startsWith("40000", space - 5) ? "/" : "");
}

/** The items in which two trees differ, as pairs of before and after. Equal records are never parsed. */
export function differingItems(before: RawTree, after: RawTree): [TreeItem | undefined, TreeItem | undefined][] {
  const pairs: [TreeItem | undefined, TreeItem | undefined][] = [];
  let [left, right] = [0, 0];
  while (left < before.bytes.length || right < after.bytes.length) {
    const leftEnd = left < before.bytes.length ? endOfRecord(before, left) : left;
    const rightEnd = right < after.bytes.length ? endOfRecord(after, right) : right;
    if (before.bytes.slice(left, leftEnd) === after.bytes.slice(right, rightEnd)) {
      [left, right] = [leftEnd, rightEnd];
      continue;
    }
    const leftKey = leftEnd > left ? sortKey(before, left, leftEnd) : "\uffff";
    const rightKey = rightEnd > right ? sortKey(after, right, rightEnd) : "\uffff";
    pairs.push([
      leftKey <= rightKey ? itemAt(before, left, leftEnd) : undefined,
      rightKey <= leftKey ? itemAt(after, right, rightEnd) : undefined,
    ]);
    if (leftKey <= rightKey) left = leftEnd;
    if (rightKey <= leftKey) right = rightEnd;
    if (before.bytes.slice(left) === after.bytes.slice(right)) break;
  }
  return pairs;
}

/** The items whose raw record contains `text`. A tree without a match is not parsed at all. */
export function itemsHolding(tree: RawTree, text: string): TreeItem[] {
  const items: TreeItem[] = [];
  for (let at = 0, next = tree.bytes.indexOf(text); next >= 0; ) {
    const end = endOfRecord(tree, at);
    if (next < end) {
      items.push(itemAt(tree, at, end));
      next = tree.bytes.indexOf(text, end);
    }
    at = end;
  }
  return items;
}

export function writeTree(items: readonly TreeItem[]): Buffer {
  const keyOf = (item: TreeItem): Buffer => Buffer.from(isFolder(item) ? `${item.name}/` : item.name);
  const records = items
    .toSorted((a, b) => keyOf(a).compare(keyOf(b)))
    .flatMap(({ mode, name, objectId }) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(objectId, "hex")]);
  return Buffer.concat(records);
}
