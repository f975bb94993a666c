import type { LessonUnit } from "./choices.ts";
import { dayInField } from "./dates/dates.ts";
import type { Lesson } from "./lesson.ts";
import type { LineRange, Outline } from "./outline.ts";
import {
  countedSections,
  type HeadedSection,
  isCounted,
  isDatedOrNumbered,
  lessonOfSection,
  mayHoldSeveral,
  storySections,
  titledChildren,
} from "./sections.ts";
import { boldLessons } from "./shapes/bold.ts";
import { hasKnownStatus, headedLessons } from "./shapes/headed.ts";
import { hasIdDateOrStatus, listedLessons } from "./shapes/listed.ts";
import { paragraphLessons } from "./shapes/paragraphs.ts";
import { separatedLessons } from "./shapes/separated.ts";
import { tabledLessons } from "./shapes/tabled.ts";
import { incidentPartCount, lessonOfFile, type MarkdownSource, stemOf } from "./shapes/whole-file.ts";
import {
  isBoilerplateHeading,
  isCollectionName,
  isPartName,
  mentionsCollection,
  mentionsOneReport,
} from "./vocabulary.ts";

/** A split is ambiguous if it leaves out more than this share of the words, and more than a short preamble. */
const MAX_LEFT_OUT = 1 / 3;
const PREAMBLE_WORDS = 120;
/** The share of sections or items that must be alike before the unit is chosen without asking the user. */
const MOST = 0.75;
/** A heading of at most this many words, with only a list under it, is a topic such as "Testing", not a lesson. */
const TOPIC_WORDS = 4;

/** A link to another Markdown file, or to a place in this one. */
const LOCAL_LINK = /\]\((?!\w+:)(?:#|[^)]{0,300}\.mdx?\b)|\[\[[^\]]{1,300}\]\]/i;
const LINK = /\[[^\]]{0,300}\]\([^)]{0,500}\)|\[\[[^\]]{1,300}\]\]|https?:\/\/\S+/g;

const wordCount = (text: string): number => text.match(/\p{Script=Han}{1,2}|[\p{L}\p{N}]+/gu)?.length ?? 0;
const shareOf = <T>(items: readonly T[], test: (item: T) => unknown): number =>
  items.filter(test).length / Math.max(1, items.length);

/** For each line of the file, the range that contains it, if any. */
export function rangeOfEachLine<T extends LineRange>({ lines }: Outline, ranges: readonly T[]): (T | undefined)[] {
  const owners = new Array<T | undefined>(lines.length).fill(undefined);
  for (const range of ranges) owners.fill(range, range.from, range.to);
  return owners;
}

/** Splits one Markdown file into lessons by any `LessonUnit`, and picks the unit that its structure suggests. */
export class Readings {
  private readonly outline: Outline;
  private readonly cuts = new Map<LessonUnit, Lesson[]>();
  private readonly rows: Lesson[];
  private readonly named: Lesson[];
  private readonly sections: HeadedSection[];
  private readonly about: (HeadedSection | undefined)[];

  constructor(private readonly source: MarkdownSource) {
    const { outline, tree } = source;
    this.outline = outline;
    this.about = rangeOfEachLine(
      outline,
      tree.all.filter(
        ({ heading, children }) =>
          heading !== tree.title && children.length === 0 && isBoilerplateHeading(heading.text),
      ),
    );
    this.rows = tabledLessons(outline, source.chosen).filter(({ from }) => !this.about[from]);
    const headed = headedLessons(outline);
    const withStatus = new Set(outline.headings.filter(hasKnownStatus).map(({ from }) => from));
    const hasIds = headed.some(({ id }) => id) || shareOf(headed, ({ from }) => withStatus.has(from)) > 0.5;
    this.named = hasIds ? headed : [];
    this.sections = hasIds ? [] : storySections(tree.top);
  }

  lessonsBy(unit: LessonUnit): Lesson[] {
    const lessons =
      this.cuts.get(unit) ??
      this.cut(unit)
        .filter(({ id, date, title, story }) => title !== "" || ((id ?? date) !== undefined && story !== ""))
        .sort((a, b) => a.from - b.from);
    this.cuts.set(unit, lessons);
    return lessons;
  }

  /** How many words belong to no lesson, and their share of the file. Headings and instructions don't count. */
  leftOutBy(lessons: readonly Lesson[]): { words: number; share: number } {
    const owners = rangeOfEachLine(this.outline, lessons);
    const wordsIn = (isIncluded: (at: number) => boolean): number =>
      wordCount(
        this.outline.lines.filter((line, at) => isIncluded(at) && !this.about[at] && !/^#+ /.test(line)).join("\n"),
      );
    const words = wordsIn((at) => !owners[at]);
    return { words, share: words && words / wordsIn(() => true) };
  }

  /** The unit that the file's structure suggests, or undefined if the user must choose. */
  likeliest(isInFolder: boolean): LessonUnit | undefined {
    const isOne = this.isOneIncident(isInFolder);
    if (isOne !== false) return isOne && "file";
    const unit = this.named.length > 0 ? "heading" : this.unitByStructure();
    if (!unit) return undefined;
    const lessons = this.lessonsBy(unit);
    const { words, share } = this.leftOutBy(lessons);
    const isSure = shareOf(lessons, hasIdDateOrStatus) >= MOST;
    if (share > MAX_LEFT_OUT && (words > PREAMBLE_WORDS || (share > 0.6 && !isSure))) return undefined;
    if (this.named.length === 0 && (this.straysFromCollection(lessons) || this.crossesBoldTitles(unit)))
      return undefined;
    // Titles such as "Cause" and "Fix" show that one story was cut into its parts.
    return shareOf(lessons, ({ title }) => isPartName(title)) > 1 - MOST ? undefined : unit;
  }

  /** The unit of a list or table that is an index: most of its items only link to a lesson that is told elsewhere. */
  linkedUnit(likeliest: LessonUnit | undefined): LessonUnit | undefined {
    if (likeliest === "file" || likeliest === "heading") return undefined;
    const unit = likeliest ?? "item";
    const items = this.lessonsBy(unit);
    const onlyLinks = ({ title, story, table, from, to }: Lesson): boolean => {
      const text = this.outline.lines.slice(from, to).join(" ");
      if (table) return LOCAL_LINK.test(text);
      const opensWithLink = /^[^\p{L}[]{0,20}(?:[A-Z]+-\d+\W{1,4})?\[/u.test(text) || title.search(LINK) === 0;
      return (
        (opensWithLink && LOCAL_LINK.test(text)) ||
        (text.search(LINK) >= 0 && wordCount(`${title} ${story}`.replace(LINK, "")) === 0)
      );
    };
    return shareOf(items, onlyLinks) >= MOST && (likeliest || this.leftOutBy(items).share <= MAX_LEFT_OUT)
      ? unit
      : undefined;
  }

  /** Whether one section is named as the place of the lessons, such as "Learnings", and these come from others too. */
  private straysFromCollection(lessons: readonly Lesson[]): boolean {
    const places = this.source.tree.top.filter(({ heading }) => isCollectionName(heading.text));
    const inside = lessons.filter(({ from }) => places.some((place) => place.from < from && from < place.to));
    return inside.length > 0 && inside.length < lessons.length;
  }

  /** Whether the unit joins many bold titles under one topic, or parts a bold title from the text below it. */
  private crossesBoldTitles(unit: LessonUnit): boolean {
    const [lessons, bold] = [this.lessonsBy(unit), this.lessonsBy("bold")];
    if (unit === "item") {
      const told = new Set(bold.flatMap(({ from, story }) => (story === "" ? [] : from)));
      return bold.length >= lessons.length * MOST && lessons.some(({ from, story }) => story === "" && told.has(from));
    }
    const topics = lessons.filter((one) => !hasIdDateOrStatus(one) && wordCount(one.title) <= TOPIC_WORDS);
    const owners = rangeOfEachLine(this.outline, topics);
    const titled = bold.filter(({ from, title }) => owners[from] && wordCount(title) > TOPIC_WORDS);
    return unit === "heading" && titled.length > lessons.length;
  }

  private cut(unit: LessonUnit): Lesson[] {
    const { outline, rows } = this;
    if (unit === "file") return [lessonOfFile(this.source)];
    if (unit === "row")
      return rows.length > 0 ? rows : tabledLessons(outline, this.source.chosen, { isAnyTable: true });
    if (unit === "paragraph") return paragraphLessons(outline).filter(({ from }) => !this.about[from]);
    if (unit === "bold") return boldLessons(outline).filter(({ from }) => !this.about[from]);
    if (unit === "block") return separatedLessons(outline);
    if (unit === "bullet") return this.listsOutside(this.about).flat();
    if (unit === "item") {
      const lists = this.listsOutside(this.about);
      const marked = lists.filter((list) => list.some(hasIdDateOrStatus));
      const isLog = shareOf(marked.flat(), hasIdDateOrStatus) >= 0.5;
      if (isLog || rows.length > 0) return [...marked.flat(), ...rows];
      const logs = marked.filter((list) => list.length > 1 && shareOf(list, hasIdDateOrStatus) >= MOST);
      return (logs.length > 0 ? logs : lists).flat();
    }
    if (unit === "heading" && this.named.length > 0) return [...this.named, ...this.namedBesideHeadings()];
    if (unit === "numbered")
      return countedSections(this.source.tree.top).map((section) => lessonOfSection(outline, section));
    const atLevel = this.source.tree.all.filter(
      ({ heading }) => `h${heading.level}` === unit && !isBoilerplateHeading(heading.text),
    );
    return (unit === "heading" ? this.sections : atLevel)
      .map((section) => lessonOfSection(outline, section))
      .filter((lesson) => lesson.story !== "" || hasIdDateOrStatus(lesson) || wordCount(lesson.title) > TOPIC_WORDS);
  }

  private listsOutside(owners: readonly (LineRange | undefined)[]): Lesson[][] {
    const { lists, paragraphs } = this.outline;
    const isFree = ({ from }: LineRange): boolean => !owners[from] && !this.about[from];
    return listedLessons({
      ...this.outline,
      lists: lists.map((items) => items.filter(isFree)),
      paragraphs: paragraphs.filter(isFree),
    });
  }

  /**
   * Lessons in lists and tables, in a file whose other lessons have headings. Such a list is usually a table of
   * contents, so an item counts only if it has a new ID, a title, a status and a date.
   */
  private namedBesideHeadings(): Lesson[] {
    const [owners, ids] = [rangeOfEachLine(this.outline, this.named), new Set(this.named.map(({ id }) => id))];
    return [...this.listsOutside(owners).flat(), ...this.rows].filter(
      (one) => one.id && !owners[one.from] && !ids.has(one.id) && one.title !== "" && hasKnownStatus(one) && one.date,
    );
  }

  /** Undefined where the user must say. The words of a title can raise that question, and never answer it. */
  private isOneIncident(isInFolder: boolean): boolean | undefined {
    const { path, fields, tree } = this.source;
    if (this.named.length > 1 || tree.top.filter(isDatedOrNumbered).length > 1) return false;
    const title = typeof fields.title === "string" ? fields.title : (tree.title?.text ?? "");
    const isCollection = isCollectionName(stemOf(path));
    const parts = incidentPartCount(this.source);
    const hasStoriesBelow = tree.top.some(
      (section) => section.children.filter((child) => child.children.some(({ isPart }) => isPart)).length > 1,
    );
    if (parts > 1 && !hasStoriesBelow && (!isCollection || shareOf(tree.top, ({ isPart }) => isPart) > 0.5))
      return true;
    // "Lessons learned: moving the queue to Postgres" may be one story, told in chapters.
    const subject = title
      .split(/ [\u2012-\u2015-] |: /)
      .slice(1)
      .join(" ");
    const isEssay =
      wordCount(subject) > TOPIC_WORDS && shareOf(tree.top, (one) => isCounted(one) && !one.heading.date) >= MOST;
    if (isEssay && !isInFolder) return undefined;
    if (isCollection || this.named.some(({ from }) => from !== tree.title?.from)) return false;
    const isDated = dayInField(stemOf(path)) !== undefined || "date" in fields;
    // The dated list in one report is its timeline, so such a name raises the question.
    if (!isInFolder && (title === "" || !(isDated || parts * 2 >= Math.max(1, tree.top.length))))
      return mentionsOneReport(`${title} ${stemOf(path)}`) ? undefined : false;
    return (isInFolder && isDated) || !mentionsCollection(`${title} ${stemOf(path)}`) || undefined;
  }

  private unitByStructure(): LessonUnit | undefined {
    const { sections, rows, outline } = this;
    const items = this.cut("item");
    const listed = items.length === rows.length ? "row" : "item";
    const isLog = shareOf(items, hasIdDateOrStatus) >= MOST && this.leftOutBy(items).share <= MAX_LEFT_OUT;
    const isHeaded = shareOf(sections, isDatedOrNumbered) >= 0.5;
    // With at most one dated line under each heading, the line starts that heading's story.
    const opensStories =
      items.length <= sections.length && shareOf(sections, ({ heading }) => heading.title !== "") >= MOST;
    if (isLog && opensStories && !items.some(({ id }) => id))
      return shareOf(items, ({ from }) => /^[-*+] /.test(outline.lines[from] ?? "")) < 0.5 ? "heading" : listed;
    if (isLog && (!isHeaded || items.some(({ id }) => id))) return listed;
    if (sections.length === 0) return items.length > 0 ? listed : undefined;

    // Ambiguous: a dated or numbered heading with titled subsections may be one lesson, or a day's several.
    const chosen = new Set(sections);
    const above = this.source.tree.all.filter((one) => one.heading !== this.source.tree.title && !chosen.has(one));
    if (above.some((one) => isDatedOrNumbered(one) && titledChildren(one).some((child) => !isDatedOrNumbered(child))))
      return undefined;
    if (sections.some(mayHoldSeveral)) return undefined;
    // Ambiguous too: a plain heading among numbered or dated ones is as often an appendix as a lesson.
    const counted = sections.filter(isCounted).length;
    if (counted > 1 && counted < sections.length && counted * 2 >= sections.length) return undefined;
    if (isHeaded) return "heading";

    const owners = rangeOfEachLine(outline, items);
    const fences = rangeOfEachLine(outline, outline.fences);
    const kinds = sections.flatMap(({ heading, to, children }) => {
      const text = outline.lines.slice(heading.to, to).map((line, at) => ({ line, item: owners[heading.to + at] }));
      const own = [...new Set(text.flatMap(({ item }) => item ?? []))];
      // Code alone is no story: it is as often the template of an entry.
      const hasProse = text.some(
        ({ line, item }, at) => !item && !fences[heading.to + at] && wordCount(line) > 0 && !line.startsWith("|"),
      );
      const hasFields = own.some(({ title }) => isPartName(title.split(/[:：]/)[0] ?? ""));
      if (own.length === 0) return hasProse ? "story" : [];
      if (hasFields || children.length > 0) return "story";
      const isTopic = wordCount(heading.title) <= TOPIC_WORDS;
      if (hasProse) return isTopic && heading.title === "" ? "unsure" : "story";
      return isTopic ? "list" : "unsure";
    });
    // Below a topic, a short heading is as often a lesson's title as a narrower topic.
    const belowTopic = new Set(above.flatMap(({ heading, children }) => (heading.date ? [] : children)));
    if (shareOf(kinds, (kind) => kind === "list") >= MOST)
      return shareOf(sections, (one) => belowTopic.has(one) && one.heading.title !== "") < 0.5 ? listed : undefined;
    return shareOf(kinds, (kind) => kind === "story") >= MOST && !kinds.includes("list") ? "heading" : undefined;
  }
}
