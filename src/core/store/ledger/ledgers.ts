import { byText } from "../../../lib/base/text.ts";
import type { TreeFile, TreeId, Trees } from "../../../lib/git/trees.ts";
import type { EntryFile } from "../../checks/change.ts";
import { idOfPath } from "../../model/ledger/id.ts";

/** The ledger folder of one commit. */
export interface Ledger {
  dir: string;
  /** The commit's whole tree. */
  root: TreeId;
  tree: TreeId;
}

/** Up to these limits, as in one commit, searching the raw trees is faster. Beyond them, we index the file names. */
const FEW_QUESTIONS = 300;
const FEW_VERSIONS = 6;

/** Finds an ID's files in any version of the ledger, without listing each version. */
export class Ledgers {
  /** Every file name seen for each ID, in any version of the ledger. */
  private readonly names = new Map<string, string[]>();
  private readonly learned = new Map<string, Promise<unknown>>();
  private lastLearned: TreeId;
  private readonly searches = new Map<string, ReturnType<Trees["searchable"]>>();
  private questions = 0;

  constructor(private readonly trees: Trees) {}

  /** The files that have this ID, with paths relative to the ledger folder. */
  async locate({ tree }: Ledger, id: string): Promise<TreeFile[]> {
    if (tree === undefined) return [];
    if (++this.questions <= FEW_QUESTIONS && (this.searches.has(tree) || this.searches.size < FEW_VERSIONS)) {
      const search = this.searches.get(tree) ?? this.trees.searchable(tree);
      this.searches.set(tree, search);
      return (await search)(id)
        .filter(({ path }) => idOfPath(path) === id)
        .sort((a, b) => byText(a.path, b.path));
    }
    await this.learn(tree);
    const files = await Promise.all((this.names.get(id) ?? []).map((name) => this.trees.file(tree, name)));
    return files.filter((file) => file !== undefined);
  }

  async holds(ledger: Ledger, id: string): Promise<boolean> {
    return (await this.locate(ledger, id)).length > 0;
  }

  async load({ dir }: Ledger, file: TreeFile): Promise<EntryFile> {
    return {
      path: `${dir}/${file.path}`,
      name: file.path,
      objectId: file.objectId,
      ...(await this.trees.readDecoded(file)),
    };
  }

  async filesOf(ledger: Ledger, id: string): Promise<EntryFile[]> {
    return Promise.all((await this.locate(ledger, id)).map((file) => this.load(ledger, file)));
  }

  /** The IDs that `after` has and `before` lacks. */
  async gained(before: Ledger, after: Ledger): Promise<string[]> {
    const differences = await this.trees.differences(before.tree, after.tree);
    const ids = new Set(differences.flatMap((file) => (file.before ? [] : (idOfPath(file.path) ?? []))));
    const held = await Promise.all([...ids].map((id) => this.holds(before, id)));
    return [...ids].filter((_, at) => !held[at]).sort();
  }

  /** Adds a version's file names to `names`, reading only its difference from the last version added. */
  private learn(tree: string): Promise<unknown> {
    let learning = this.learned.get(tree);
    if (learning) return learning;
    const previous = this.lastLearned;
    const noting = this.trees.differences(previous, tree).then((differences) => {
      for (const { path, before } of differences) {
        const id = before ? undefined : idOfPath(path);
        if (id === undefined) continue;
        const names = this.names.get(id) ?? [];
        // Copy the string: a slice would keep the whole raw tree in memory.
        if (!names.includes(path)) this.names.set(id, [...names, Buffer.from(path).toString()].sort());
      }
    });
    learning = Promise.all([noting, previous === undefined ? undefined : this.learned.get(previous)]).then(() => {});
    this.learned.set(tree, learning);
    this.lastLearned = tree;
    return learning;
  }
}
