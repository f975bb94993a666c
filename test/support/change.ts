import { guardedTextOf } from "../../src/core/guards/lines.ts";
import { DEFAULT_POLICY } from "../../src/core/model/config/policy.ts";
import { readConfig } from "../../src/core/model/config/read-config.ts";
import { readEntry } from "../../src/core/model/ledger/entry.ts";
import { findRenames } from "../../src/core/model/rules/renames.ts";
import { readRulebook } from "../../src/core/model/rules/rulebook.ts";
import { ok } from "../../src/lib/base/result.ts";
import { entryText } from "./repo.ts";

export const TARGET = "1111111111aaaaaaaaaa";

export const policyOf = (yaml) => readConfig(yaml).value;

/** A change that does nothing, with the given parts put in. */
export function changeOf(parts = {}) {
  return {
    policy: DEFAULT_POLICY,
    isHistory: false,
    files: [],
    commits: [],
    messages: [],
    entries: [],
    strays: [],
    drops: [],
    enforcement: { rules: [], files: [], restored: [], allowances: [] },
    agentPaths: [],
    kernel: [],
    citations: [],
    openRfcs: [],
    nextRfcNumber: 1,
    isMarkerAssumed: false,
    ...parts,
  };
}

/** An audited tip that holds nothing, but for the given parts. `entries` maps IDs to their fields. */
export function tipOf({ entries = {}, ...parts } = {}) {
  const placed = Object.entries(entries).map(([id, fields]) => ({
    ...readEntry(`2026-12/${id}.md`, entryText(id, fields)).value,
    path: `2026-12/${id}.md`,
  }));
  return {
    policy: DEFAULT_POLICY,
    dir: "ledger",
    names: placed.map(({ path }) => path),
    entries: placed,
    unreadable: [],
    index: { path: "ledger/RULES.md", isOurs: true, staleRows: [] },
    rules: ruleState({}),
    hookTexts: [],
    ...parts,
  };
}

/** By default, the change was made on top of the target. */
export const sides = (target, result, bases = [target]) => ({ target, result, bases });

export function entryFile(id, { story, fields, name = `2026-12/${id}.md`, ...parts } = {}) {
  const text = entryText(id, fields, story);
  return { path: `ledger/${name}`, name, objectId: text, text, ...parts };
}

export const entryChange = (id, files, parts) => ({ id, files, danglingIds: [], ...parts });

/** A null text deletes the config. */
export const configChange = (text) => ({
  sides: sides(ok(DEFAULT_POLICY), text === null ? undefined : readConfig(text)),
  isAdoption: false,
  policyCommit: TARGET,
});

export const ruleState = (texts, cited = {}) => ({
  book: readRulebook(new Map(Object.entries(texts))),
  cited: new Map(Object.entries(cited)),
});

export const ruleText = (guards) =>
  `---\ntitle: Data\npaths: [db]\nfrom: [INC-A]\nenforce:\n${guards.map((guard) => `  - ${guard}\n`).join("")}---\nNever lose a row.\n`;

/** One rule over `db`, and files as path → [before, after]. */
export function guarded(guards, files, parts) {
  const changes = Object.entries(files).map(([path, [before, after]]) => ({
    path,
    act: after === undefined ? "delete" : before === undefined ? "add" : "edit",
    text: guardedTextOf(after),
    earlier: [guardedTextOf(before) ?? []].flat(),
  }));
  const ends = (act) =>
    changes
      .filter((file) => file.act === act)
      .map((file) => ({ file, path: file.path, text: file.text ?? file.earlier[0] }));
  for (const [from, to] of findRenames(ends("delete"), ends("add")))
    [from.file.renamedTo, to.file.renamedFrom] = [to.file, from.file];
  const rules = ruleState({ ".agents/rules/data.md": ruleText(guards) }).book.documents;
  return { enforcement: { rules, files: changes, restored: [], allowances: [], restoreFrom: TARGET, ...parts } };
}
