import { FOLDERS, INVARIANTS, withItem } from "./state.ts";
import { LAYOUTS } from "./texts.ts";

/*
 * What a person or an agent may do to a checkout. Each edit gets { state, random, past, main }, where `past` is an
 * earlier state of the branch, and gives { state, message? }, or nothing where it has nothing to work on.
 */

const LINE_KINDS = ["plain", "forbid-text", "forbid-match", "require-text"];

export const anyItem = (random, group) => random.pick(Object.entries(group)) ?? [];
const otherLayout = (random, { layout }) => (layout + 1 + random.below(LAYOUTS.length - 1)) % LAYOUTS.length;
const newLine = (random, kind) => ({ kind, serial: random.serial(), indent: 0 });
const newPath = (random, folder = random.pick(FOLDERS)) => `${folder}/file-${random.serial()}.js`;

/** An edit of one item of a group. `change` gives the new item, undefined to remove it, or false to do nothing. */
const onItem = (group, change) => (context) => {
  const [key, item] = anyItem(context.random, context.state[group]);
  const next = item ? change(item, context, key) : false;
  return next === false ? undefined : { state: withItem(context.state, group, key, next) };
};

/** Takes one item from another state, in which it differs or is missing. */
const takeFrom = (group, source) => (context) => {
  const { state, random } = context;
  const other = context[source][group];
  const key = random.pick(Object.keys({ ...state[group], ...other }).filter((one) => state[group][one] !== other[one]));
  return key && { state: withItem(state, group, key, other[key]) };
};

export function addEntry({ state, random }, isIndexed = true, more = {}) {
  const id = `INC-${random.serial()}`;
  const entry = { story: random.serial(), layout: 0, slug: 0, isIndexed, ...more };
  return { state: withItem(state, "entries", id, entry), message: random.oneIn(4) ? { line: [id] } : {} };
}

function backport({ state, random, main }, isAltered) {
  const [id, entry] = random.pick(Object.entries(main.entries).filter(([one]) => !state.entries[one])) ?? [];
  return id && { state: withItem(state, "entries", id, isAltered ? { ...entry, story: random.serial() } : entry) };
}

function withKernel(state, more) {
  return { ...state, kernel: { ...state.kernel, ...more } };
}

function editSection({ state, random }, name = random.pick(["preamble", ...INVARIANTS])) {
  return withKernel(state, { sections: { ...state.kernel.sections, [name]: random.serial() } });
}

/** A change to the kernel that has all it needs, but for the flaw. */
const amend = (flaw) => (context) => {
  const { random, main } = context;
  const name = random.pick(flaw === "scope" ? INVARIANTS : ["preamble", ...INVARIANTS]);
  const number = flaw === "old" ? Number(anyItem(random, context.state.rfcs)[0]) : random.serial();
  if (Number.isNaN(number)) return undefined;
  let state = editSection(context, name);
  const major = Math.max(state.kernel.major, random.oneIn(2) ? main.kernel.major : 0) + 1;
  if (flaw !== "version") state = withKernel(state, { major });
  const names = INVARIANTS.filter((one) => (one === name) !== (flaw === "scope"));
  const status = flaw === "draft" ? "draft" : random.pick(["accepted", "accepted", "implemented"]);
  if (flaw !== "missing" && flaw !== "old") state = withItem(state, "rfcs", number, { status, names });
  return { state, message: flaw === "marker" ? {} : { rfcs: [number] } };
};

export function newGuard(random, kind = random.pick(["forbid", ...LINE_KINDS.slice(1)])) {
  const acts = random.pick([["add"], ["edit"], ["delete"], ["edit", "delete"]]);
  return {
    kind,
    ...(kind === "forbid" && { acts }),
    ...(random.oneIn(6) && { in: [random.pick(FOLDERS)] }),
    warns: random.oneIn(5),
    exceptions: !random.oneIn(3),
  };
}

export function someFolders(random) {
  const first = random.pick(FOLDERS);
  return FOLDERS.filter((folder) => folder === first || random.oneIn(3));
}

export function addRule({ state, random }) {
  const guards = [newGuard(random), newGuard(random)].filter(
    (guard, at, [first]) => at === 0 || guard.kind !== first.kind,
  );
  return { state: withItem(state, "rules", `rule-${random.serial()}`, { folders: someFolders(random), guards }) };
}

function addFile({ state, random }) {
  const lines = LINE_KINDS.filter((kind) => random.oneIn(kind === "require-text" ? 1 : 3)).map((kind) =>
    newLine(random, kind),
  );
  return { state: withItem(state, "files", random.serial(), { path: newPath(random), lines }) };
}

/** It mostly names a rule that has such a guard, and mostly gives a reason. */
function newException({ state, random }, kind) {
  const fitting = Object.keys(state.rules).filter((name) =>
    state.rules[name].guards.some((one) => kind?.includes(one.kind) ?? true),
  );
  return { rule: (random.oneIn(6) ? undefined : random.pick(fitting)) ?? "rule-0", hasReason: !random.oneIn(5) };
}

const addLine = (kinds, isExcused) =>
  onItem("files", (file, context) => {
    const { random } = context;
    const line = newLine(random, random.pick(kinds));
    if (isExcused)
      line.allow = { ...newException(context, [line.kind]), isAbove: line.kind === "forbid-match" || random.oneIn(2) };
    return { ...file, lines: file.lines.toSpliced(random.below(file.lines.length + 1), 0, line) };
  });

/** `change` gives the lines that take one line's place. */
const onLine = (change) =>
  onItem("files", (file, { random }) => {
    const at = random.below(file.lines.length || 1);
    return at in file.lines && { ...file, lines: file.lines.toSpliced(at, 1, ...change(file.lines[at], random)) };
  });

function moveLine({ state, random }) {
  const [[from, source], [to]] = [anyItem(random, state.files), anyItem(random, state.files)];
  const line = random.pick(source?.lines ?? []);
  if (!line) return undefined;
  const taken = withItem(state, "files", from, { ...source, lines: source.lines.filter((one) => one !== line) });
  return { state: withItem(taken, "files", to, { ...taken.files[to], lines: [...taken.files[to].lines, line] }) };
}

function renameWithRule({ state, random }) {
  const [[key, file], folder] = [anyItem(random, state.files), random.pick(FOLDERS)];
  if (!file) return undefined;
  const widen = (folders) => (folders.includes(file.path.split("/")[0]) ? [...new Set([...folders, folder])] : folders);
  const rules = Object.entries(state.rules).map(([name, rule]) => [name, { ...rule, folders: widen(rule.folders) }]);
  return {
    state: withItem({ ...state, rules: Object.fromEntries(rules) }, "files", key, {
      ...file,
      path: newPath(random, folder),
    }),
  };
}

/** Moves all the files of a guarded folder, and points each rule at the new one. `edits` are then tried on one of them. */
const moveFolder = (edits) => (context) => {
  const { state, random } = context;
  const guarded = Object.values(state.rules).flatMap(({ folders }) => folders);
  const keysIn = (folder) => Object.keys(state.files).filter((key) => state.files[key].path.startsWith(`${folder}/`));
  const from = random.pick(guarded.filter((folder) => keysIn(folder).length > 0));
  if (!from) return undefined;
  const to = random.oneIn(3) ? random.pick(FOLDERS.filter((folder) => folder !== from)) : `moved-${random.serial()}`;
  const follow = (folders) => [...new Set(folders.map((folder) => (folder === from ? to : folder)))];
  const rules = Object.entries(state.rules).map(([name, { folders, guards }]) => [
    name,
    {
      folders: follow(folders),
      guards: guards.map((guard) => (guard.in ? { ...guard, in: follow(guard.in) } : guard)),
    },
  ]);
  const moved = Object.fromEntries(
    keysIn(from).map((key) => [key, { ...state.files[key], path: state.files[key].path.replace(from, to) }]),
  );
  const edited = edits && EDITS[random.pick(edits)][1]({ ...context, state: { ...state, files: moved } })?.state.files;
  const files = { ...state.files, ...moved, ...edited };
  return { state: { ...state, rules: Object.fromEntries(rules), files } };
};

const onSettings =
  (change) =>
  ({ state, random }) => ({ state: { ...state, settings: { ...state.settings, ...change(state.settings, random) } } });

const allowedInMessage = (edits) => (context) => {
  const done = EDITS[context.random.pick(edits)][1](context);
  return done && { ...done, message: { allows: [newException(context)] } };
};

/** Each edit, with how often it is chosen. */
export const EDITS = {
  "add an entry": [9, addEntry],
  "add an entry without its row": [1, (context) => addEntry(context, false)],
  "refresh the index": [
    2,
    ({ state }) => {
      const [id, entry] = Object.entries(state.entries).find(([, { isIndexed }]) => !isIndexed) ?? [];
      return id && { state: withItem(state, "entries", id, { ...entry, isIndexed: true }) };
    },
  ],
  "edit an entry": [3, onItem("entries", (entry, { random }) => ({ ...entry, story: random.serial() }))],
  "reformat an entry": [
    2,
    onItem("entries", (entry, { random }) => ({ ...entry, layout: otherLayout(random, entry) })),
  ],
  "rename an entry": [1, onItem("entries", (entry, { random }) => ({ ...entry, slug: random.serial() }))],
  "drop an entry": [2, onItem("entries", () => undefined)],
  "revert an entry": [3, takeFrom("entries", "past")],
  "backport an entry": [2, (context) => backport(context, false)],
  "backport an altered entry": [2, (context) => backport(context, true)],

  "amend the kernel": [4, amend()],
  "amend with no marker": [1, amend("marker")],
  "amend with no RFC": [1, amend("missing")],
  "amend with a draft RFC": [1, amend("draft")],
  "amend beyond the RFC": [1, amend("scope")],
  "amend with an earlier RFC": [3, amend("old")],
  "amend with no MAJOR": [1, amend("version")],
  "edit the kernel": [1, (context) => ({ state: editSection(context) })],
  "reformat the kernel": [
    1,
    ({ state, random }) => ({ state: withKernel(state, { layout: otherLayout(random, state.kernel) }) }),
  ],
  "revert the kernel": [
    3,
    ({ state, past }) => past.kernel !== state.kernel && { state: { ...state, kernel: past.kernel } },
  ],
  "write an RFC": [
    2,
    ({ state, random }) => {
      const rfc = { status: random.pick(["draft", "accepted"]), names: INVARIANTS.filter(() => random.oneIn(2)) };
      return { state: withItem(state, "rfcs", random.serial(), rfc) };
    },
  ],
  "advance an RFC": [
    2,
    onItem(
      "rfcs",
      (rfc) => rfc.status !== "implemented" && { ...rfc, status: rfc.status === "draft" ? "accepted" : "implemented" },
    ),
  ],

  "add a rule": [2, addRule],
  "change a rule's paths": [1, onItem("rules", (rule, { random }) => ({ ...rule, folders: someFolders(random) }))],
  "change a rule's guards": [
    1,
    onItem("rules", (rule, { random }) => ({ ...rule, guards: rule.guards.map(({ kind }) => newGuard(random, kind)) })),
  ],
  "remove a rule": [1, onItem("rules", () => undefined)],

  "add a file": [3, addFile],
  "delete a file": [2, onItem("files", () => undefined)],
  "rename a file": [4, onItem("files", (file, { random }) => ({ ...file, path: newPath(random) }))],
  "rename a file, and widen its rules": [1, renameWithRule],
  "revert a file": [3, takeFrom("files", "past")],
  "add a harmless line": [2, addLine(["plain", "require-text"])],
  "add a forbidden line": [5, addLine(["forbid-text", "forbid-match"])],
  "add a line with an exception": [5, addLine(["forbid-text", "forbid-match"], true)],
  "remove a line": [4, onLine(() => [])],
  "rewrite a line": [2, onLine(({ kind }, random) => [newLine(random, kind)])],
  "indent a line": [2, onLine((line) => [{ ...line, indent: line.indent + 2 }])],
  "move a line": [3, moveLine],
  "allow an edit in the message": [
    4,
    allowedInMessage(["delete a file", "remove a line", "rename a file", "add a forbidden line"]),
  ],
};

/** The edits that only a history's late steps make. */
export const LATE_EDITS = {
  "move a folder with its rules": [4, moveFolder()],
  "move a folder with its rules, and edit a file": [
    14,
    moveFolder(["add a forbidden line", "add a forbidden line", "add a line with an exception", "remove a line"]),
  ],
  "exempt an author": [2, onSettings(({ bots }, random) => ({ bots: [...bots, `bot-${random.serial()}`] }))],
  "switch agents.mayDecide": [3, onSettings(({ mayDecide }) => ({ mayDecide: !mayDecide }))],
};

const ALL_EDITS = { ...EDITS, ...LATE_EDITS };

/** After so many, none of the edits can be made: a branch that lost its entries has nothing to redact. */
const MOST_MISSES = 1000;

/** Does one of the named edits, and gives its name too. */
export function randomEdit(context, names = Object.keys(EDITS), edits = ALL_EDITS) {
  const weights = Object.fromEntries(names.map((name) => [name, edits[name][0]]));
  for (let misses = 0; misses < MOST_MISSES; misses++) {
    const name = context.random.weighted(weights);
    const done = edits[name][1](context);
    if (done) return { name, message: {}, ...done };
  }
  return randomEdit(context, ["add a file"]);
}
