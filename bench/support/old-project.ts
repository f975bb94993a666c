import { resolve } from "node:path";
import { Scratch } from "./scratch.ts";

const COMMITS = 100_000;
const FILES = 5000;
const START = Date.UTC(2006, 0, 1) / 1000;

function pathOf(number: number): string {
  const file = number % FILES;
  return `package-${file % 25}/part-${Math.floor(file / 25) % 10}/file-${file}.ts`;
}

/** Two commits on main, and then the merge of a topic of two, over and over. Now and then a release branches off. */
function historyStream(): string {
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const stream: string[] = [];
  let count = 0;
  const signature = (): string => `Bench <bench@example.com> ${START + count * 6000} +0000`;
  const edit = (number: number): string =>
    `M 100644 inline ${pathOf(number)}\n${data(`export const value = ${number};\n`)}`;
  const commit = (branch: string, subject: string, changes: string): string => {
    const message = data(`${subject}\n\nThe value was too low for the busiest hour.\n`);
    stream.push(`commit refs/heads/${branch}\nmark :${++count}\ncommitter ${signature()}\n${message}${changes}\n`);
    return `:${count}`;
  };
  const work = (branch: string, from = ""): string =>
    commit(branch, `fix: adjust value ${count}`, (from && `from ${from}\n`) + edit(count * 7));
  // A project on a forge refreshes its indexes at each commit on main.
  const workflow = `M 100644 inline .github/workflows/test.yml\n${data("on: push\njobs: {}\n")}`;
  commit("main", "Start", workflow + Array.from({ length: FILES }, (_, number) => edit(number)).join(""));
  for (let round = 0; count < COMMITS; round++) {
    const fork = work("main");
    const edits = edit(count * 7) + edit((count + 1) * 7);
    work("topic", fork);
    const topic = work("topic");
    work("main");
    const main = commit("main", "Merge branch 'topic'", `merge ${topic}\n${edits}`);
    if (round % 40 === 0) stream.push(`tag v${round}\nfrom ${main}\ntagger ${signature()}\n${data("A release")}`);
    if (round % 2500 !== 0) continue;
    for (let step = 0; step < 1000; step++) work(`stable-${round / 2500}`, step === 0 ? main : "");
  }
  return stream.join("");
}

/** A repository with a long history and no Ledgerline. */
export interface OldProject {
  /** The history as a server holds it. */
  server: Scratch;
  main: string;
  /** The branch whose files differ most from those of `main`. */
  oldBranch: string;
  /** A file in a folder, which the newest commits changed most often. */
  busyFile: string;
}

function lines(text: string): string[] {
  return text.split("\n").filter((line) => line !== "");
}

function mostBy(names: readonly string[], size: (name: string) => number): string | undefined {
  return names.map((name) => ({ name, size: size(name) })).sort((a, b) => b.size - a.size)[0]?.name;
}

/** Copies the branches and tags of the clone at `source`, or else builds twenty years of work. */
export function oldProject(source: string | undefined): OldProject {
  const server = new Scratch("old-server");
  if (source === undefined) {
    server.run("git", ["fast-import", "--quiet"], historyStream());
    server.git("branch", "-D", "topic");
    // Packed as a clone would be, and as in a clone there is no commit-graph.
    server.git("repack", "-adfq");
  } else {
    server.run("rm", ["-r", ".git"]);
    server.git("clone", "-q", "--bare", resolve(source), ".git");
    // In a clone with a working tree, most branches are only its remote's.
    server.git("fetch", "-q", resolve(source), "+refs/remotes/origin/*:refs/heads/*", "^refs/remotes/origin/HEAD");
  }
  server.git("config", "core.bare", "true");
  server.git("pack-refs", "--all");

  const main = server.git("symbolic-ref", "--short", "HEAD").trim();
  const others = lines(server.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")).filter(
    (name) => name !== main,
  );
  const distance = (name: string): number =>
    lines(server.git("diff-tree", "-r", "--name-only", `refs/heads/${name}`, `refs/heads/${main}`)).length;
  const oldBranch = mostBy(others, distance) ?? "stable";
  if (others.length === 0)
    server.git("branch", oldBranch, lines(server.git("rev-list", "--first-parent", "-1000", main)).at(-1) ?? main);

  const files = new Set(lines(server.git("ls-tree", "-r", "--name-only", main)));
  const changed = lines(server.git("log", "-500", "--no-renames", "--format=", "--name-only", main));
  const candidates = [...new Set(changed)].filter((path) => files.has(path) && /^\w[\w.-]*(\/[\w.-]+)+$/.test(path));
  const busyFile = mostBy(candidates, (path) => changed.filter((other) => other === path).length);
  if (busyFile === undefined) throw new Error(`The newest commits of ${source} change no file in a folder.`);
  return { server, main, oldBranch, busyFile };
}
