import { addEntry, addRule, anyItem, EDITS, newGuard, someFolders } from "./edits.ts";
import { isInPack, same, withItem } from "./state.ts";

/* The edits of a history's last steps. Each is a weight and a function, as in edits.ts, and also gets the branch's states as `history`. */

const again = (weight, name) => ({ [name]: [weight, EDITS[name][1]] });

const editEntry = (state, random, id) =>
  withItem(state, "entries", id, { ...state.entries[id], story: random.serial() });

/** Gives a part of the state the form that it had before its newest change on the branch. */
const undoNewest =
  (read, write) =>
  ({ state, history }) => {
    const earlier = history.findLast((past) => past.config && !same(read(past), read(state)));
    return earlier && { state: write(state, earlier) };
  };

/** Takes back an entry's text to the one that it had before. */
function restoreEntry({ state, random, history }) {
  const olderOf = (id) =>
    history.findLast(({ entries }) => entries[id] && entries[id].story !== state.entries[id].story)?.entries[id];
  const id = random.pick(Object.keys(state.entries).filter(olderOf));
  return id && { state: withItem(state, "entries", id, { ...state.entries[id], story: olderOf(id).story }) };
}

/** Rewrites an entry, and adds one that redacts it, or with `isWrong` another one. */
const redact = (isWrong) => (context) => {
  const { random } = context;
  const [id] = anyItem(random, context.state.entries);
  const named = isWrong ? random.pick(Object.keys(context.state.entries).filter((other) => other !== id)) : id;
  if (!named) return undefined;
  return addEntry({ random, state: editEntry(context.state, random, id) }, true, { redacts: named });
};

const onRedacted =
  (change) =>
  ({ state, random }) => {
    const id = random.pick(Object.values(state.entries).filter(({ redacts }) => state.entries[redacts]))?.redacts;
    return id && { state: change(state, random, id) };
  };

const withSettings = (state, more) => ({ ...state, settings: { ...state.settings, ...more } });

/** A looser config with all that it needs, but for the flaw. */
const loosen = (flaw) => (context) => {
  const { random } = context;
  const { warns, moreBranches } = context.state.settings;
  const ways = [
    ...(warns ? [] : [{ warns: true }]),
    ...moreBranches.map((_, at) => ({ moreBranches: moreBranches.toSpliced(at, 1) })),
  ];
  const number = flaw === "old" ? Number(Object.keys(context.state.rfcs).at(-1)) : random.serial();
  if (ways.length === 0 || Number.isNaN(number)) return undefined;
  let state = withSettings(context.state, random.pick(ways));
  const rfc = { status: flaw === "draft" ? "draft" : "accepted", names: [] };
  if (flaw !== "missing" && flaw !== "old") state = withItem(state, "rfcs", number, rfc);
  return { state, message: flaw === "marker" ? {} : { rfcs: [number] } };
};

/** A change can't switch off its own check. */
function loosenAndOffend(context) {
  const done = loosen()(context);
  const offence =
    done && EDITS[context.random.pick(["edit an entry", "add a forbidden line"])][1]({ ...context, state: done.state });
  return offence && { ...done, state: offence.state };
}

const ownRules = ({ rules }) => Object.fromEntries(Object.entries(rules).filter(([name]) => !isInPack(name)));

/** The pack as `pack add` or `pack update` writes it. Undefined removes it. */
function withPack(state, random, rules) {
  const copied = { ...state, rules: { ...ownRules(state), ...rules } };
  return withItem(copied, "packs", "org", rules && { commit: random.serial(), rules });
}

/** It often has the name of one of the project's rules, since an exception to one must not excuse the other. */
function newPackRule({ state, random }) {
  const [[name, rule]] = Object.entries(addRule({ state: { rules: {} }, random }).state.rules);
  return { [`org/${(random.oneIn(2) && anyItem(random, ownRules(state))[0]) || name}`]: rule };
}

export function addPack({ state, random }) {
  return (
    !state.packs.org && {
      state: withPack(state, random, { ...newPackRule({ state, random }), ...newPackRule({ state, random }) }),
    }
  );
}

/** The pack's rules, with one added, changed or gone. */
function otherRules({ state, random }, rules) {
  const [name, rule] = anyItem(random, rules);
  if (!name || random.oneIn(3)) return { ...rules, ...newPackRule({ state, random }) };
  const changed = { folders: someFolders(random), guards: rule.guards.map(({ kind }) => newGuard(random, kind)) };
  return withItem({ rules }, "rules", name, random.oneIn(3) ? undefined : changed).rules;
}

const onPack = (change) => (context) => context.state.packs.org && { state: change(context, context.state.packs.org) };

/** Breaks a guard of the pack. `excuse` gives the name under which it is excused, from the rule's. */
const offendPack = (excuse) => (context) => {
  const { state, random } = context;
  const offences = Object.entries(state.rules)
    .filter(([name]) => isInPack(name))
    .flatMap(([name, { folders, guards }]) => guards.map((guard) => [name, guard, guard.in ?? folders]));
  const [name, guard, folders] = random.pick(offences) ?? [];
  if (!name) return undefined;
  const allow = excuse && { rule: excuse(name), hasReason: true };
  const newLine = (kind, more) => ({ kind, serial: random.serial(), indent: 0, ...more });
  const isText = guard.kind.startsWith("forbid-");
  const act = isText ? "add" : random.pick(guard.acts ?? ["delete"]);
  const message = allow && !isText ? { allows: [allow] } : {};
  if (act === "add") {
    const lines = isText ? [newLine(guard.kind, allow && { allow: { ...allow, isAbove: true } })] : [];
    const path = `${random.pick(folders)}/file-${random.serial()}.js`;
    return { state: withItem(state, "files", random.serial(), { path, lines }), message };
  }
  const [key, file] =
    random.pick(Object.entries(state.files).filter(([, { path }]) => folders.includes(path.split("/")[0]))) ?? [];
  const next = file && act === "edit" ? { ...file, lines: [...file.lines, newLine("plain")] } : undefined;
  return file && { state: withItem(state, "files", key, next), message };
};

/** The last steps keep to one subject, so that each can build on those before it. */
export const SUBJECTS = {
  waivers: {
    "restore an entry's earlier text": [6, restoreEntry],
    "restore the earlier kernel": [
      4,
      undoNewest(
        ({ kernel }) => kernel,
        (state, { kernel }) => ({ ...state, kernel }),
      ),
    ],
    "restore the earlier files": [
      2,
      undoNewest(
        ({ files }) => files,
        (state, { files }) => ({ ...state, files }),
      ),
    ],
    ...again(1, "edit an entry"),
    ...again(1, "edit the kernel"),
  },
  redactions: {
    "redact an entry": [6, redact(false)],
    "redact one entry, and edit another": [2, redact(true)],
    "edit a redacted entry": [4, onRedacted(editEntry)],
    "restore an entry's earlier text": [5, restoreEntry],
    ...again(1, "edit an entry"),
  },
  config: {
    "loosen the config": [5, loosen()],
    "loosen with no marker": [2, loosen("marker")],
    "loosen with no RFC": [1, loosen("missing")],
    "loosen with a draft RFC": [1, loosen("draft")],
    "loosen with an earlier RFC": [3, loosen("old")],
    "loosen, and break a check": [2, loosenAndOffend],
    "protect more branches": [
      2,
      ({ state, random }) => ({
        state: withSettings(state, { moreBranches: [...state.settings.moreBranches, `line-${random.serial()}/*`] }),
      }),
    ],
    "restore the earlier config": [
      3,
      undoNewest(
        ({ settings }) => settings,
        (state, { settings }) => ({ ...state, settings }),
      ),
    ],
    ...again(2, "amend with an earlier RFC"),
    ...again(1, "edit an entry"),
  },
  packs: {
    "add a pack": [20, addPack],
    "update a pack": [
      3,
      onPack((context, { rules }) => withPack(context.state, context.random, otherRules(context, rules))),
    ],
    "remove a pack": [1, onPack(({ state, random }) => withPack(state, random, undefined))],
    "edit a pack in place": [
      4,
      onPack((context, { rules }) => ({
        ...context.state,
        rules: { ...ownRules(context.state), ...otherRules(context, rules) },
      })),
    ],
    "break a pack's rule": [3, offendPack()],
    "excuse a pack's rule": [4, offendPack((name) => name)],
    "excuse a pack's rule without org/": [2, offendPack((name) => name.replace("org/", ""))],
    ...again(1, "add a file"),
  },
};
