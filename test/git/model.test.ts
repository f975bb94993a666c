import { setImmediate } from "node:timers/promises";
import { writeIndex } from "../../src/ledger/rule-index.ts";
import { expect, THOROUGH, test } from "../support/fixtures.ts";
import { entryPath, entryText, INDEX, KERNEL } from "../support/repo.ts";

/*
 * Random histories against an oracle that shares no logic with the gates. It sees a branch as a plain map from each
 * entry to its text, a kernel text with its MAJOR, and the RFCs that its messages cite.
 */

const SEEDS = (process.env.MODEL_SEEDS ?? (THOROUGH ? "1,2,3,4,5,6" : "1")).split(",").map(Number);
const ROUNDS = 5;

function randomFrom(seed) {
  let state = seed * 2654435761;
  return (below) => {
    state = (Math.imul(state ^ (state >>> 15), 2246822507) + 374761393) >>> 0;
    return (state >>> 8) % below;
  };
}

/** What a branch that left main at `base` does wrong, were it to land on `main`. */
function faultsOf(main, base, work) {
  const faults = new Set();
  for (const [id, text] of Object.entries(base.entries)) {
    if (work.entries[id] === undefined) faults.add("entry-removed");
    else if (work.entries[id] !== text) faults.add("entry-edited");
  }
  if (work.kernel !== base.kernel) {
    if (!work.citesRfc) faults.add("kernel-no-marker");
    if (work.major <= main.major) faults.add("kernel-version");
  }
  return [...faults].sort();
}

const sorted = (codes) => [...new Set(codes)].sort();

test.for(SEEDS)(
  "the gates agree with a simple oracle, and with each other (seed %i)",
  async (seed, { repo, origin }) => {
    const random = randomFrom(seed);
    const starter = repo.read(KERNEL);
    const quiet = repo.unhooked;
    let serial = 0;
    let main = { entries: {}, kernel: "", major: 1, citesRfc: false };

    const put = (from, to) => {
      const ids = Object.keys({ ...from.entries, ...to.entries });
      repo.write(
        Object.fromEntries(
          ids.map((id) => [entryPath(id), to.entries[id] === undefined ? null : entryText(id, {}, to.entries[id])]),
        ),
      );
      const rows = Object.keys(to.entries).map((id) => ({
        id,
        title: `Incident ${id}`,
        relations: {},
        path: `2026-12/${id}.md`,
      }));
      repo.write({
        [INDEX]: writeIndex(rows),
        [`code-${serial++}.txt`]: "",
        [KERNEL]: starter.replace("1.0.0", `${to.major}.0.0`) + to.kernel,
      });
    };
    const withEntry = (state, id, text) => {
      const entries = { ...state.entries, [id]: text };
      if (text === undefined) delete entries[id];
      return { ...state, entries };
    };
    const added = (state) => withEntry(state, `INC-${serial++}`, "First.");
    const anyEntry = (state) => Object.keys(state.entries)[random(Object.keys(state.entries).length || 1)];
    const landOnMain = (next) => {
      put(main, next);
      quiet.commit("On main");
      quiet.git("push", "-q");
      main = next;
    };
    landOnMain(added(added(main)));

    for (let round = 0; round < ROUNDS; round++) {
      const base = main;
      let work = { ...base, citesRfc: false };
      quiet.switch("-C", "topic");
      for (let steps = 1 + random(3); steps > 0; steps--) {
        const action = ["add", "add", "edit", "drop", "kernel", "amend", "revert"][random(7)];
        const id = anyEntry(work);
        let [next, message] = [added(work), "Work"];
        if (action === "edit" && id) next = withEntry(work, id, `Edit ${serial++}.`);
        if (action === "drop" && id) next = withEntry(work, id, undefined);
        if (action === "revert") next = { ...base, citesRfc: work.citesRfc };
        if (action === "kernel") next = { ...work, kernel: `${work.kernel}\nMore ${serial++}.\n` };
        if (action === "amend") {
          const number = String(++serial).padStart(4, "0");
          next = { ...work, kernel: `${work.kernel}\nAmended ${number}.\n`, major: base.major + 1, citesRfc: true };
          repo.write({ [`rfcs/${number}-a.md`]: "- Status: accepted\n\nI11\n" });
          message = `Amend\n\nRFC: ${number}`;
        }
        put(work, next);
        const faults = faultsOf(main, base, next);
        const hooked = random(2) === 0;
        if (hooked) expect(sorted(repo.tryCommit(message).errors), `${action} in round ${round}`).toEqual(faults);
        if (!hooked || faults.length > 0) quiet.commit(message);
        work = next;
      }
      quiet.switch("main");
      if (random(2) === 0) landOnMain(added(main));

      const faults = faultsOf(main, base, work);
      expect(sorted(repo.tryCli("check", "main..topic").errors), `range in round ${round}`).toEqual(faults);
      expect(
        sorted(repo.tryGit("push", "--dry-run", "origin", "topic").errors),
        `topic push in round ${round}`,
      ).toEqual(faults);

      const lands = Object.keys(work.entries).filter((id) => base.entries[id] === undefined);
      const way = ["merge", "merge", "squash"][random(3)];
      const saysNone = random(4) === 0;
      const message = `Land\n\nLedger: ${saysNone ? "none" : lands.join(", ") || "none"}`;
      const expected = sorted([...faults, ...(saysNone && lands.length > 0 ? ["line-uncited-entry"] : [])]);
      const before = repo.head;
      quiet.git("merge", way === "merge" ? "--no-ff" : "--squash", "--no-commit", "topic");
      expect(sorted(repo.tryGit("commit", "-m", message).errors), `${way} in round ${round}`).toEqual(expected);
      if (expected.length > 0)
        quiet.git(
          "commit",
          "-m",
          message,
          ...(work.citesRfc && way === "squash" ? ["-m", /^ *(RFC: \d+)/m.exec(repo.read(".git/SQUASH_MSG"))[1]] : []),
        );

      // Once it is made, a squash is a plain commit, which lands nothing that it must cite.
      const afterwards = way === "merge" ? expected : faults;
      expect(sorted(repo.tryGit("push", "--dry-run").errors), `push in round ${round}`).toEqual(afterwards);
      if (afterwards.length > 0) quiet.git("reset", "-q", "--hard", before);
      else {
        quiet.git("push", "-q");
        main = { ...work, entries: { ...main.entries, ...work.entries } };
      }
      await setImmediate();
    }
    expect(origin.tryCli("audit")).toPass();
  },
);
