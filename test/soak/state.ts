/*
 * What a commit holds, as data. The oracle reads only this, and never a text, so it needs no parser and no pattern.
 *
 *   config    whether Ledgerline is installed
 *   settings  of the config: { mayDecide, bots, moreBranches, warns?, style?, index? }
 *   entries   by ID: { story, layout, slug, isIndexed, redacts? }. Only `story` changes its meaning
 *   kernel    { major, sections: { preamble, I1, … }, layout }
 *   rfcs      by number: { status, names }
 *   rules     by name: { folders, guards: [{ kind, acts?, in?, warns, exceptions }] }. A pack's is org/NAME
 *   packs     the manifest of the one pack, org: { commit, rules }
 *   files     by a number that a rename keeps: { path, lines: [{ kind, serial, indent, allow? }] }
 */

export const INVARIANTS = ["I1", "I2", "I3"];
export const FOLDERS = ["db", "src", "test", "docs"];
const GROUPS = ["entries", "rfcs", "rules", "packs", "files"];

export const EMPTY = {
  config: false,
  settings: { mayDecide: false, bots: [], moreBranches: ["hotfix/*", "stable/*"] },
  kernel: { major: 1, sections: { preamble: 0, I1: 0, I2: 0, I3: 0 }, layout: 0 },
  ...Object.fromEntries(GROUPS.map((group) => [group, {}])),
};

export const same = (one, other) => one === other || JSON.stringify(one) === JSON.stringify(other);

export const isInPack = (name) => name.startsWith("org/");

export const rulePath = (name) => `.agents/${isInPack(name) ? "packs/org/" : ""}rules/${name.replace("org/", "")}.md`;

export const MANIFEST_PATH = ".agents/packs/org/pack.json";

export const entryPath = (id, { slug }) => `ledger/2026-12/${id}${slug ? `-moved-${slug}` : ""}.md`;

export const keysOf = (...objects) => Object.keys(Object.assign({}, ...objects));

/** Undefined removes the item. */
export function withItem(state, group, key, item) {
  const items = { ...state[group], [key]: item };
  if (item === undefined) delete items[key];
  return { ...state, [group]: items };
}

/** The three-way merge, item by item, in which `theirs` wins a conflict. */
export function merged(base, ours, theirs) {
  const choose = (old, our, their) => (same(old, their) ? our : their);
  const eachOf = (old, our, their) =>
    Object.fromEntries(
      keysOf(our, their)
        .map((key) => [key, choose(old[key], our[key], their[key])])
        .filter(([, item]) => item !== undefined),
    );
  const { sections, ...rest } = eachOf(base.kernel, ours.kernel, theirs.kernel);
  return {
    config: ours.config || theirs.config,
    settings: choose(base.settings, ours.settings, theirs.settings),
    kernel: { ...rest, sections: eachOf(base.kernel.sections, ours.kernel.sections, sections) },
    ...Object.fromEntries(GROUPS.map((group) => [group, eachOf(base[group], ours[group], theirs[group])])),
  };
}
