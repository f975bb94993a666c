import type { Entry, Relation } from "../../../core/model/ledger/entry.ts";
import { isPlaceholder } from "../../../core/model/ledger/id.ts";
import { clip, oneLine, someOf, unique } from "../../../lib/base/text.ts";
import { labelledFields } from "./field-labels.ts";
import { predecessorsIn, statusMeaning, successorsIn } from "./headline.ts";
import { type Lesson, MAX_TITLE_LENGTH, proseOf, type Remark } from "./lesson.ts";
import { findSameText, hasTextOf, type StoredEntry, tellsOfOtherDays } from "./same-text.ts";

/** What an import needs to know besides the file. */
export interface ImportContext {
  /** The entries already in the ledger, which an import never changes. */
  existing: ReadonlyMap<string, StoredEntry>;
  /** Derives an ID from text, so that a second import gives a lesson the same ID. */
  idFor: (text: string) => string;
  /** The date of the commit that first added the lesson to its file. */
  firstSeen: (lesson: Lesson) => string | undefined;
  today: string;
}

/** Two different entries with one ID. If `other` is unset, the second is already in the ledger. */
export interface IdClash {
  id: string;
  lesson: Pick<Lesson, "path" | "from">;
  other?: Pick<Lesson, "path" | "from">;
}

export interface Conversion {
  entries: Entry[];
  /** IDs that were not imported because the ledger already has them. */
  present: string[];
  clashes: IdClash[];
  remarks: Remark[];
}

type NamedLesson = Lesson & { ourId: string; ticket?: string };

const FIXED = /^(?:fixed|resolved|closed)\b/i;

/** Our IDs have one dash, so INC-2026-014 becomes INC-2026014. */
function inOurForm(id: string): string {
  return id.replace(/(?<=-.*)-/g, "");
}

function comparable({ title, story, status, date, rule }: Lesson): string {
  return oneLine([title, story, status, date, rule].join("\0"));
}

/** The IDs that different lessons share. Such an ID is a ticket that they cite, unless a status needs it to name one. */
function sharedIds(lessons: readonly Lesson[]): Set<string> {
  const [texts, shared] = [new Map<string, string>(), new Set<string>()];
  for (const lesson of lessons) {
    if (lesson.id === undefined) continue;
    const [id, text] = [inOurForm(lesson.id), comparable(lesson)];
    if ((texts.get(id) ?? text) !== text) shared.add(id);
    texts.set(id, text);
  }
  for (const { status } of shared.size > 0 ? lessons : [])
    for (const id of [...successorsIn(status ?? ""), ...predecessorsIn(status ?? "")]) shared.delete(inOurForm(id));
  return shared;
}

class LessonConverter {
  readonly result: Conversion = { entries: [], present: [], clashes: [], remarks: [] };
  private readonly named = new Map<string, NamedLesson>();
  private readonly repeats = new Map<string, number>();

  constructor(private readonly context: ImportContext) {}

  convert(lessons: readonly Lesson[]): void {
    const shared = sharedIds(lessons);
    for (const read of lessons) {
      const lesson = read.title ? read : { ...read, title: clip(oneLine(read.story), 100), titleSource: "its story" };
      const id = inOurForm(lesson.id ?? "");
      // A lesson that was imported before another cited its ticket keeps that ID.
      const isCited = shared.has(id) && this.context.existing.get(id)?.title !== lesson.title;
      this.name(isCited ? { ...lesson, id: undefined, ticket: lesson.id } : lesson);
    }
    this.dropSameText();
    const all = [...this.named.values()];
    // A date is borrowed only from an entry in the same file, since the order of files says nothing about time.
    const before = new Map<string | undefined, string>();
    const firstDays = new Map(all.flatMap(({ path, date }) => (date ? [[path, date] as const] : [])).reverse());
    const fresh = new Map<string, Entry>();
    for (const lesson of all) {
      const [date, source] = this.dayOf(lesson, before.get(lesson.path), firstDays.get(lesson.path));
      if (source !== "today") before.set(lesson.path, date);
      if (this.isPresent(lesson)) continue;
      if (source)
        this.remark(
          lesson,
          `It gives no ${lesson.unreadDate ? "readable date" : "date of its own"}, so it takes ${date} from ${source}.`,
        );
      fresh.set(lesson.ourId, this.entryOf(lesson, date));
    }
    const bugLists = new Set(all.filter(({ status = "" }) => FIXED.test(status)).map(({ path }) => path));
    for (const lesson of all) {
      const isOpenBug = bugLists.has(lesson.path) && !lesson.rule && /^active\b/i.test(lesson.status ?? "");
      if (isOpenBug && !lesson.isReport && fresh.has(lesson.ourId))
        this.remark(lesson, 'Others in its file are fixed, so "active" means not yet fixed, and it is pending.');
      this.setStatus(isOpenBug ? { ...lesson, isReport: true } : lesson, fresh);
    }
    this.result.entries = [...fresh.values()];
    this.result.present = unique(this.result.present);
  }

  private dropSameText(): void {
    for (const [id, holders] of findSameText(this.named, this.context.existing)) {
      const { path, from } = this.named.get(id) as NamedLesson;
      const message = `The ledger has its text in ${someOf(holders, 5)}, titled or cut in another way, which stays.`;
      this.result.remarks.push({ kind: "skipped", path, line: from + 1, message });
      this.result.present.push(...holders);
      this.named.delete(id);
    }
  }

  private remark({ path, from, ourId }: NamedLesson, message: string, kind: Remark["kind"] = "guessed"): void {
    this.result.remarks.push({ kind, path, line: from + 1, id: ourId, message });
  }

  private name(lesson: Omit<NamedLesson, "ourId">): void {
    const ourId = lesson.id === undefined ? this.makeId(lesson) : inOurForm(lesson.id);
    const other = this.named.get(ourId);
    if (!other) this.named.set(ourId, { ...lesson, ourId });
    else if (comparable(other) === comparable(lesson))
      this.remark({ ...lesson, ourId }, `It repeats line ${other.from + 1}.`, "skipped");
    else this.result.clashes.push({ id: ourId, lesson: other, other: lesson });
  }

  /** Derives an ID from the date and title. A repeated lesson gets another ID: the incident happened twice. */
  private makeId(lesson: Lesson): string {
    const { title, date = "", dateSource } = lesson;
    const earlier = this.earlierId(lesson);
    if (earlier) return earlier;
    const text = `${dateSource ? "" : date} ${title}`;
    for (let attempt = this.repeats.get(text) ?? 0; ; attempt++) {
      const id = this.context.idFor(`${attempt} ${text}`);
      const existing = this.context.existing.get(id);
      const isAnothers = existing && (existing.title !== title || tellsOfOtherDays(lesson, existing));
      if (this.named.has(id) || isPlaceholder(id) || isAnothers) continue;
      this.repeats.set(text, attempt + 1);
      return id;
    }
  }

  /** Finds the entry that 0.1.0 stored for this lesson. Where it missed the date, the ID came from the title alone. */
  private earlierId({ title, story, date, dateSource }: Lesson): string | undefined {
    for (let attempt = 0; date && !dateSource; attempt++) {
      const id = this.context.idFor(`${attempt}  ${title}`);
      const existing = this.context.existing.get(id);
      if (existing?.title !== title) break;
      const isSame = existing.date === date || (story !== "" && oneLine(existing.body).startsWith(oneLine(story)));
      if (isSame && !this.named.has(id)) return id;
    }
    return undefined;
  }

  private dayOf(
    lesson: Lesson,
    before: string | undefined,
    firstDay: string | undefined,
  ): [day: string, source?: string] {
    if (lesson.date && !lesson.dateSource) return [lesson.date];
    const { today } = this.context;
    const { year = "" } = lesson;
    const inYear = (day: string | undefined): string | undefined => (day?.startsWith(year) ? day : undefined);
    const guesses: [string | undefined, string | undefined][] = [
      [lesson.date, lesson.dateSource],
      [inYear(this.context.firstSeen(lesson)), "git"],
      [inYear(before), "the entry before it"],
      [inYear(firstDay), "the first entry that has one"],
      [inYear(today) || !year ? undefined : `${year}-01-01`, "the year that it names"],
    ];
    const [day = today, source = "today"] = guesses.find(([guess]) => guess !== undefined && guess <= today) ?? [];
    return [day, source];
  }

  private isPresent(lesson: NamedLesson): boolean {
    const existing = this.context.existing.get(lesson.ourId);
    if (!existing) return false;
    const sameTitle = existing.title === lesson.title;
    // An entry that 0.2.0 imported has its fields in the story.
    const sameStory = [proseOf(lesson), lesson.story].some(
      (story) => oneLine(existing.body).startsWith(oneLine(story)) && (sameTitle || story !== ""),
    );
    if (!sameTitle && !sameStory && !hasTextOf(lesson, lesson.ourId, existing))
      this.result.clashes.push({ id: lesson.ourId, lesson });
    else if (!sameTitle || !sameStory)
      this.remark(
        lesson,
        `The ledger has it with another ${sameTitle ? "story" : "title"}, which stays. If this is another incident, give it a date or an ID of its own.`,
        "skipped",
      );
    this.result.present.push(lesson.ourId);
    return true;
  }

  private entryOf(lesson: NamedLesson, date: string): Entry {
    const { id, ourId, title, status, section, ticket, titleSource, fields = [], tags = [] } = lesson;
    if (ticket)
      this.remark(lesson, `Several lessons cite ${ticket}, so it is the ID of none, and is kept as "ticket".`);
    if (titleSource) this.remark(lesson, `It has no title of its own, so it takes one from ${titleSource}.`);
    else if (title.length > MAX_TITLE_LENGTH)
      this.remark(lesson, `Its title is a whole text of over ${MAX_TITLE_LENGTH} characters.`);
    if (id !== undefined && id !== ourId) this.remark(lesson, `It was ${id}, and an ID has one dash.`);
    const kept = { original_id: id === ourId ? undefined : id, original_status: status, section, ticket };
    const story = proseOf(lesson);
    const extra = Object.fromEntries([
      ...labelledFields(story),
      ...Object.entries(kept).filter((pair): pair is [string, string] => pair[1] !== undefined),
      ...fields.map(({ key, value }) => [key, value]),
    ]);
    return { id: ourId, date, title, rule: undefined, paths: [], tags, relations: {}, extra, body: story };
  }

  /** Puts `supersedes` or `withdraws` on the successors that the status names. False if none of them is a new entry. */
  private linkSuccessors(lesson: NamedLesson, relation: Relation, fresh: ReadonlyMap<string, Entry>): boolean {
    const named = unique(successorsIn(lesson.status ?? "").map(inOurForm)).filter((id) => id !== lesson.ourId);
    const successors = named.flatMap((id) => fresh.get(id) ?? []);
    for (const { relations } of successors)
      relations[relation] = unique([...(relations[relation] ?? []), lesson.ourId]);
    if (!fresh.has(lesson.ourId)) return successors.length > 0;
    for (const id of named.filter((one) => !fresh.has(one))) {
      const why = this.context.existing.has(id) ? "is in the ledger already, and can't change" : "is not in the file";
      this.remark(
        lesson,
        `Its successor ${id} ${why}.${successors.length > 0 ? "" : " So it gets no rule, and is pending."}`,
      );
    }
    if (named.length === 0)
      this.remark(lesson, `"${lesson.status}" names no successor, so it gets no rule, and is pending.`);
    return successors.length > 0;
  }

  private setStatus(lesson: NamedLesson, fresh: ReadonlyMap<string, Entry>): void {
    const { status, rule, title } = lesson;
    const stated = status === undefined ? (rule ? "rule" : "pending") : statusMeaning(status);
    const isUnresolved = lesson.isReport && !rule && !/promoted/i.test(status ?? "");
    const verdict = isUnresolved && (stated === "rule" || stated === "unknown") ? "pending" : stated;
    const relation = verdict === "superseded" ? "supersedes" : verdict === "withdrawn" ? "withdraws" : undefined;
    const isSucceeded = relation !== undefined && this.linkSuccessors(lesson, relation, fresh);
    const entry = fresh.get(lesson.ourId);
    if (!entry) {
      if (verdict === "rule" && !this.context.existing.get(lesson.ourId)?.rule)
        this.remark(lesson, "The ledger has it with no rule. Give it one with promote.", "skipped");
      return;
    }
    const replaced = predecessorsIn(status ?? "")
      .map(inOurForm)
      .filter((id) => id !== entry.id && (this.named.has(id) || this.context.existing.has(id)));
    if (replaced.length > 0) entry.relations.supersedes = unique([...(entry.relations.supersedes ?? []), ...replaced]);
    if (verdict === "rule" && !rule && /^\W{0,4}rule\W{0,2}:/im.test(lesson.story))
      this.remark(lesson, 'Its title is its rule, and its "Rule:" line stays in the story.');
    if (verdict === "unknown") this.remark(lesson, `The status "${status}" is not known, so it is pending.`);
    const isFixed = rule !== undefined && FIXED.test(status ?? "");
    if (verdict === "rule" || isFixed || (isSucceeded && !isUnresolved)) entry.rule = rule ?? title;
    else if (rule) {
      entry.body = `${entry.body}\n\n**Rule:** ${rule}`.trim();
      this.remark(
        lesson,
        `With the status "${status}", its rule is only kept in the story. To put it in force, use promote.`,
      );
    }
  }
}

/** Turns lessons into the entries that the ledger lacks. */
export function toEntries(lessons: readonly Lesson[], context: ImportContext): Conversion {
  const converter = new LessonConverter(context);
  converter.convert(lessons);
  return converter.result;
}
