import { entryPath, writeEntry } from "../../src/core/model/ledger/entry.ts";
import { writeDocument } from "../../src/lib/formats/markdown/front-matter.ts";
import { idOf } from "../support/project.ts";
import { CLI, Scratch } from "../support/scratch.ts";
import { type Figure, letFilesSettle, paired, type Trial } from "../support/timing.ts";

const [PACKS, RULES_A_PACK] = [10, 100];

/** Writes rules that each guard one folder, with the entry that each comes from. */
function writeRules(scratch: Scratch, first: number, count: number): void {
  for (let number = first; number < first + count; number++) {
    const about = { id: idOf(number), date: "2026-12-01", title: `Incident ${number}`, rule: "Take care." };
    const entry = { ...about, paths: [], tags: [], relations: {}, extra: {}, body: "The story." };
    const enforce = [{ "forbid-text": `marker-${number}-` }];
    const fields = { title: `Rule ${number}`, paths: [`src/part-${number % 100}/**`], from: [entry.id], enforce };
    scratch.write(`ledger/${entryPath(entry)}`, writeEntry(entry));
    scratch.write(`.agents/rules/rule-${number}.md`, writeDocument(fields, "Keep to it."));
  }
}

function commitAll(scratch: Scratch): void {
  scratch.git("add", "-A");
  scratch.bareGit("commit", "-qm", "chore: take the rules");
}

function projectWith(name: string, addRules: (scratch: Scratch) => void): Scratch {
  const scratch = new Scratch(name);
  scratch.cli("init", "--agents", "claude");
  for (let number = 0; number < 100; number++) scratch.write(`src/part-${number}/index.js`, "export {};\n");
  addRules(scratch);
  scratch.cli("index");
  commitAll(scratch);
  scratch.git("repack", "-adq");
  scratch.write("src/part-7/index.js", "marker-907-\n");
  scratch.git("add", "-A");
  if (scratch.attempt("node", [CLI, "check"]).status !== 1) throw new Error(`The rules of ${name} refuse nothing.`);
  return scratch;
}

function addPacks(scratch: Scratch): void {
  for (let pack = 0; pack < PACKS; pack++) {
    const source = new Scratch(`pack-source-${pack}`);
    source.write(".ledgerline/config.yml", "");
    writeRules(source, pack * RULES_A_PACK, RULES_A_PACK);
    commitAll(source);
    scratch.cli("pack", "add", `team-${pack}`, source.dir);
  }
}

let edits = 0;

function stageEdit(scratch: Scratch): void {
  scratch.write("src/part-7/index.js", `export const value = ${edits++};\n`);
  scratch.git("add", "src");
}

const WORKS: Record<string, (scratch: Scratch) => Trial> = {
  "a commit that rules reach": (scratch) => () => {
    stageEdit(scratch);
    return () => scratch.git("commit", "-qm", "fix: the value");
  },
  "an agent's edit hook": (scratch) => () => {
    const tool_input = { file_path: `${scratch.dir}/src/part-7/new.js`, content: "export {};\n" };
    const event = { hook_event_name: "PreToolUse", session_id: `s${edits++}`, cwd: scratch.dir, tool_name: "Write" };
    return () => scratch.run("node", [CLI, "agent", "claude"], JSON.stringify({ ...event, tool_input }));
  },
  "context --path": (scratch) => () => () => scratch.cli("context", "--path", "src/part-7/index.js"),
  "rule list": (scratch) => () => () => scratch.cli("rule", "list"),
  "why, of a path": (scratch) => () => () => scratch.cli("why", "src/part-7/index.js"),
  search: (scratch) => () => () => scratch.cli("search", "incident 907"),
};

export function* packs(): Generator<Figure> {
  const local = projectWith("local-rules", (scratch) => writeRules(scratch, 0, PACKS * RULES_A_PACK));
  const packed = projectWith("packed-rules", addPacks);
  letFilesSettle();
  for (const [work, trialOf] of Object.entries(WORKS)) {
    const value = paired(9, { local: trialOf(local), packed: trialOf(packed) }, (ms) => (100 * ms.packed) / ms.local);
    yield { work: `${work}, with ten packs of 100 rules`, value, unit: "% of 1,000 local rules", limit: 120 };
  }
}
