import { writeDocument } from "../../src/lib/formats/markdown/front-matter.ts";
import { type CorpusDocument, corpusFile } from "../support/project.ts";
import { Scratch } from "../support/scratch.ts";
import { type Figure, letFilesSettle } from "../support/timing.ts";

interface Question {
  question: string;
  /** Null where no document answers it. */
  answer: string | null;
}

interface SubjectQuestion extends Question {
  /** A default install, the same with `SMALL_RULEBOOK`, or the whole corpus. */
  rulebook: "install" | "small" | "corpus";
}

const SMALL_RULEBOOK = `secrets-in-vault leaked-secret-response signing-key-rotation migration-drop-column
  migration-concurrent-index flaky-test-quarantine logs-no-personal-data retry-backoff feature-flag-cleanup
  dependency-licences backup-restore-drills cache-expiry-jitter`.split(/\s+/);

/** What 0.1.0 reached, in percent: found, and rightly silent. */
const FLOORS: Record<string, number[]> = { tuning: [86.6, 77.2], "held-out": [82.8, 86.6] };

/** Gives the bytes that it wrote. */
function writeDocuments(scratch: Scratch, documents: readonly CorpusDocument[]): number {
  let bytes = 0;
  for (const { name, kind, title, trigger, body } of documents) {
    const text = writeDocument({ title, trigger }, body);
    scratch.write(`.agents/${kind === "rule" ? "rules" : "knowledge"}/${name}.md`, text);
    bytes += Buffer.byteLength(text);
  }
  return bytes;
}

/** The documents on a page, but for the question's own. */
function extrasOn(page: string, { answer }: Question): string[] {
  const sources = new Set(page.match(/(?<=^From )\S+\.md/gm));
  return [...sources].filter((source) => !new RegExp(`/${answer}(/SKILL)?\\.md`).test(source));
}

/** The share of the answerable questions that get their document, and of the others that get nothing; and the extras. */
function* sharesOf<Asked extends Question>(
  questions: readonly Asked[],
  ask: (question: Asked) => string,
  { works, limits, mostBytes = Infinity }: { works: [string, string]; limits: number[]; mostBytes?: number },
): Generator<Figure> {
  const isRight = (question: Asked, page: string): boolean => {
    if (question.answer === null) return page === "";
    return new RegExp(`/${question.answer}(/SKILL)?\\.md`).test(page) && Buffer.byteLength(page) <= mostBytes;
  };
  for (const [at, work] of works.entries()) {
    const some = questions
      .filter(({ answer }) => (answer === null) === (at === 1))
      .map((question) => ({ question, page: ask(question) }));
    const value = (100 * some.filter(({ question, page }) => isRight(question, page)).length) / some.length;
    yield { work: `${some.length} ${work}`, value, unit: "%", limit: limits[at], isFloor: true };
    const extras = some.flatMap(({ question, page }) => extrasOn(page, question));
    yield { work: "other documents served with each", value: extras.length / some.length, unit: "documents" };
    const skills = extras.filter((source) => source.endsWith("/SKILL.md")).length;
    if (skills > 0) yield { work: "whole skills among those, in all", value: skills, unit: "skills" };
  }
}

/** Asks `context --query` each question, over a corpus that a model wrote and labelled. */
export function* retrieval(): Generator<Figure> {
  const documents = corpusFile<CorpusDocument>("documents");
  const rulebooks = {
    corpus: new Scratch("retrieval"),
    install: new Scratch("retrieval-install"),
    small: new Scratch("retrieval-small"),
  };
  rulebooks.corpus.cli("init", "--without", "rules,hooks,agents,ci");
  for (const scratch of [rulebooks.install, rulebooks.small]) scratch.cli("init", "--without", "hooks,ci");
  const corpusBytes = writeDocuments(rulebooks.corpus, documents);
  writeDocuments(
    rulebooks.small,
    documents.filter(({ name }) => SMALL_RULEBOOK.includes(name)),
  );
  letFilesSettle();
  const ask = ({ question, rulebook = "corpus" }: Question & Partial<SubjectQuestion>): string =>
    rulebooks[rulebook].cli("context", "--query", question);
  for (const set of ["tuning", "held-out"]) {
    yield* sharesOf(corpusFile<Question>(`questions-${set}`), ask, {
      works: [`${set} questions that get their document, in 5% of the corpus`, "unanswerable ones that get nothing"],
      limits: FLOORS[set] ?? [],
      mostBytes: 0.05 * corpusBytes,
    });
    yield* sharesOf(corpusFile<SubjectQuestion>(`subjects-${set}`), ask, {
      works: [
        `short ${set} questions, most with a stray word, a typo or an inflection, that get their document`,
        "whose subject no document has, and that get nothing",
      ],
      limits: [],
    });
  }
}
