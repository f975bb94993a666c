import { readFileSync } from "node:fs";
import { type Entry, entryPath, writeEntry } from "../../src/core/model/ledger/entry.ts";
import { writeDocument } from "../../src/lib/formats/markdown/front-matter.ts";
import { Scratch } from "./scratch.ts";
import { letFilesSettle } from "./timing.ts";

export interface Size {
  entries?: number;
  /** Merges count as commits too. Each brings in a branch, and the entries are spread over them. */
  merges?: number;
  commits?: number;
  rules?: number;
}

export interface CorpusDocument {
  name: string;
  kind: string;
  title: string;
  trigger: string;
  body: string;
}

export function corpusFile<T>(name: string): T[] {
  return readFileSync(`bench/corpus/${name}.jsonl`, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const CORPUS = corpusFile<CorpusDocument>("documents");
const START = Date.UTC(2018, 0, 1) / 1000;

export function idOf(number: number): string {
  return `INC-${(Math.imul(number + 1, 2654435761) >>> 0).toString(32).toUpperCase().padStart(7, "0")}`;
}

/** A hundred to a month, with a story of about a kilobyte. Every twentieth supersedes an earlier one. */
function entryFile(number: number): [path: string, text: string] {
  const of = (step: number): CorpusDocument => CORPUS[(number * step) % CORPUS.length] as CorpusDocument;
  const entry: Entry = {
    id: idOf(number),
    date: new Date(Date.UTC(2018, Math.floor(number / 100), 1 + (number % 28))).toISOString().slice(0, 10),
    title: `${of(1).title} (${number})`,
    rule: number % 5 === 4 ? undefined : `Take care when ${of(3).trigger}.`,
    paths: number % 3 === 0 ? [`src/part-${number % 997}/**`] : [],
    tags: [],
    relations: number % 20 === 19 ? { supersedes: [idOf(number - 10)] } : {},
    extra: {},
    body: `${of(7).body}\n\n${of(11).body}`,
  };
  return [`ledger/${entryPath(entry)}`, writeEntry(entry)];
}

function historyStream({ entries = 0, merges = 0, commits = 0 }: Size, adoption: string): string {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const put = ([path, text]: [string, string]): string => `M 100644 inline ${path}\n${data(text)}`;
  const stream: string[] = [];
  const commit = (branch: string, message: string, from: string, changes: string): string => {
    const mark = `:${stream.length + 1}`;
    stream.push(
      `commit refs/heads/${branch}\nmark ${mark}\ncommitter Bench <bench@example.com> ${START + stream.length * 2000} +0000\n${data(message)}from ${from}\n${changes}\n`,
    );
    return mark;
  };
  let main = adoption;
  for (let merge = 0; merge < merges; merge++) {
    const first = Math.floor((merge * entries) / merges);
    const numbers = Array.from({ length: Math.floor(((merge + 1) * entries) / merges) - first }, (_, at) => first + at);
    const added = numbers.map((number) => put(entryFile(number))).join("");
    let [topic, work] = [main, ""];
    for (let step = 1; step < Math.max(2, commits / merges); step++) {
      work = put([`src/part-${merge % 100}/file-${merge % 7}.ts`, `export const value = ${stream.length};\n`]);
      topic = commit(
        "topic",
        `fix: adjust step ${step}\n\nThe value was too low for the busiest hour.\n`,
        topic,
        step === 1 ? work + added : work,
      );
    }
    main = commit(
      "main",
      `Merge branch 'topic'\n\nLedger: ${numbers.map(idOf).join(", ") || "none"}\n`,
      main,
      `merge ${topic}\n${work}${added}`,
    );
  }
  return stream.join("");
}

const built = new Map<string, Scratch>();

/** A governed repository of this size, with its hooks installed. Each size is built once. */
export function projectOf(size: Size): Scratch {
  const name = Object.entries(size).flat().join("-");
  const known = built.get(name);
  if (known) return known;
  const scratch = new Scratch(name);
  built.set(name, scratch);
  scratch.cli("init", "--agents", "claude");
  for (let number = 0; number < (size.rules ?? 0); number++) {
    const { title, trigger, body } = CORPUS[number % CORPUS.length] as CorpusDocument;
    scratch.write(
      `.agents/rules/rule-${number}.md`,
      writeDocument({ title, trigger, paths: [`src/part-${number}/**`] }, body),
    );
  }
  const commitAll = (message: string): void => {
    scratch.cli("index");
    scratch.git("add", "-A");
    scratch.bareGit("commit", "-qm", message, "--allow-empty");
  };
  commitAll("chore: adopt Ledgerline");
  scratch.git("tag", "adoption");
  scratch.run("git", ["fast-import", "--quiet"], historyStream(size, scratch.git("rev-parse", "HEAD").trim()));
  scratch.git("reset", "-q", "--hard");
  scratch.attempt("git", ["branch", "-D", "topic"]);
  commitAll("chore: rebuild the index");
  // Packed, as a clone would be.
  scratch.git("repack", "-adfq");
  letFilesSettle();
  scratch.git("status", "--porcelain");
  return scratch;
}

export const SMALL: Size = { entries: 50, merges: 50, commits: 500 };
export const LARGE: Size = { entries: 10_000, merges: 10_000, commits: 100_000 };
