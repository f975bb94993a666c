import { join } from "node:path";
import { refuseSecretsIn } from "../../core/apply/refuse-secrets.ts";
import type { Planned } from "../../core/apply/run-operation.ts";
import { planDocuments, type SavedDocument } from "../../core/apply/write-documents.ts";
import { isPreference } from "../../core/model/context/contradictions.ts";
import { defaultTopic, isRetiredBy } from "../../core/model/context/retirement.ts";
import { readAgentDocument } from "../../core/model/rules/document.ts";
import { AGENTS_DIR } from "../../core/model/rules/locations.ts";
import type { Project } from "../../core/store/project.ts";
import { readFilesVersion } from "../../core/store/rules/changed-findings.ts";
import { loadRules, personalFolder } from "../../core/store/rules/load-rules.ts";
import { withEdits } from "../../core/store/snapshot.ts";
import { usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { clip, isoDay, oneLine, slugOf } from "../../lib/base/text.ts";
import { withFields, writeDocument } from "../../lib/formats/markdown/front-matter.ts";
import { applyEdits, undoKilledEdits } from "../../lib/system/edits.ts";
import { readWorkingText } from "../../lib/system/file-version.ts";
import { withLock } from "../../lib/system/lock.ts";
import { listFiles, readStat, readText } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import { conflictNotes, nearestFindingNotes } from "./tie-findings.ts";

const KNOWLEDGE_DIR = `${AGENTS_DIR}/knowledge`;

interface NoteInput {
  text: string;
  topic?: string;
  path?: string[];
}

export interface RememberInput extends NoteInput {
  fix?: boolean;
  finding?: boolean;
  claim?: string;
}

export interface PreferInput extends NoteInput {
  over?: string;
  personal?: boolean;
}

/** An unused file name, or the name of the file that already has this text, so that a rerun records nothing twice. */
function findNameFor(folder: string, words: string, text: string): string {
  const slug = slugOf(words) || "note";
  for (let number = 1; ; number++) {
    const name = `${slug}${number === 1 ? "" : `-${number}`}.md`;
    if (!readStat(join(folder, name)) || readWorkingText(join(folder, name)) === text) return name;
  }
}

export async function planNote(project: Project, input: RememberInput): Promise<Planned<SavedDocument>> {
  const { text, fix, finding, claim, topic, path: paths } = input;
  if (text.trim() === "") throw usageError("Say what to remember.");
  if (claim !== undefined && topic === undefined)
    throw usageError("A claim is compared with others on its topic. Add: --topic NAME");
  const isFinding = Boolean(finding || claim !== undefined || project.agents.findSign());
  const title = clip(oneLine(text), 80);
  const fields = {
    title,
    date: isoDay(new Date()),
    by: isFinding ? "agent" : undefined,
    topic,
    claim: claim && oneLine(claim),
    paths,
    files_version: isFinding && paths?.length ? await readFilesVersion(project.repository, paths) : undefined,
  };
  const document = writeDocument(fields, fix && !/^fix:/i.test(text) ? `Fix: ${text}` : text);
  const name = findNameFor(join(project.repository.root, KNOWLEDGE_DIR), title, document);
  const edits = new Map([[`${KNOWLEDGE_DIR}/${name}`, document]]);
  const book = await loadRules(withEdits(project.reader.workingTree, edits));
  const saved = book.documents.find(({ path }) => edits.has(path));
  const nearest = saved?.isFinding ? nearestFindingNotes(project, book, saved) : [];
  return planDocuments(project, edits, [...conflictNotes(book, topic), ...nearest]);
}

/** Writes a preference, and sets `superseded_by` on those that it retires. `within` is their folder in `root`. */
function planPreferenceFiles(root: string, within: string, input: PreferInput): { edits: Edits; notes: string[] } {
  const { text: liked, over, topic: typedTopic, path: paths } = input;
  if (liked.trim() === "") throw usageError("Say what is preferred.");
  const title = oneLine(`Prefer ${liked}${over ? ` over ${over}` : ""}`);
  const topic = typedTopic?.toLowerCase() ?? defaultTopic(liked, over);
  const folder = join(root, within);
  const document = writeDocument({ title, date: isoDay(new Date()), topic, paths }, `${title.replace(/\.$/, "")}.`);
  const path = `${within}/${findNameFor(folder, title, document)}`;
  const edits = new Map([[path, document]]);
  for (const name of listFiles(folder).filter((one) => one.endsWith(".md") && readStat(join(folder, one))?.isFile())) {
    const text = readText(join(folder, name)) ?? "";
    const old = valueOr(readAgentDocument(name, { kind: "knowledge", project: "", name }, text));
    if (text !== document && old && !old.supersededBy && isPreference(old) && isRetiredBy(old, input))
      edits.set(`${within}/${name}`, withFields(text, { superseded_by: path }));
  }
  return { edits, notes: [...edits.keys()].slice(1).map((retired) => `It retires ${retired}.`) };
}

export async function planPreference(project: Project, input: PreferInput): Promise<Planned<SavedDocument>> {
  const { edits, notes } = planPreferenceFiles(project.repository.root, KNOWLEDGE_DIR, input);
  const rule = (await loadRules(project.reader.workingTree)).documents.find(
    ({ kind, topic }) => kind === "rule" && topic !== undefined && topic === input.topic?.toLowerCase(),
  );
  if (rule) notes.unshift(`The rule ${rule.path} decides this topic, so the preference is withheld while that stands.`);
  return planDocuments(project, edits, notes);
}

/** A personal preference is stored outside any project, so nothing is staged. */
export function savePersonalPreference(input: PreferInput): Promise<{ path: string; notes: string[] }> {
  const note = { stateDir: personalFolder(), request: input };
  return withLock(note.stateDir, async () => {
    await undoKilledEdits(personalFolder(), note);
    const { edits, notes } = planPreferenceFiles(personalFolder(), "preferences", input);
    // Only the first edit has new text; the rest just set `superseded_by`.
    refuseSecretsIn(new Map([...edits].slice(0, 1)), false);
    await applyEdits(personalFolder(), edits, { note });
    return { path: join(personalFolder(), [...edits.keys()][0] ?? ""), notes };
  });
}
