import type { LessonUnit } from "./choices.ts";
import { dayInField } from "./dates/dates.ts";
import { shareLabel } from "./field-labels.ts";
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
} from "./sections.ts";
import { boldLessons, isBoldTitle } from "./shapes/bold.ts";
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
/** The share of sections or items that must be alike to suggest a unit. */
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

  /** The unit that the file's structure suggests. Unless it is certain, it only comes first in the question. */
  likeliest(isInFolder: boolean): { unit?: LessonUnit; isCertain: boolean } {
    const isOne = this.isOneIncident(isInFolder);
    if (isOne !== false) return { unit: "file", isCertain: isOne === true };
    if (this.areSomeBoldTitlesNamed()) return { unit: "bold", isCertain: false };
    const unit = this.named.length > 0 ? "heading" : this.unitByStructure();
    const lessons = this.lessonsBy(unit);
    const { words, share } = this.leftOutBy(lessons);
    const isMarked = this.named.length > 0 || this.areMarked(unit, lessons);
    const leavesMuch = share > MAX_LEFT_OUT && (words > PREAMBLE_WORDS || (share > 0.6 && !isMarked));
    if (lessons.length === 0 || leavesMuch) return { isCertain: false };
    if (isMarked || this.isOnlyReading(unit, lessons)) return { unit, isCertain: true };
    const isCards = (level: LessonUnit): boolean => shareLabel(this.lessonsBy(level).map(({ story }) => story));
    return { unit: (["h2", "h3", "h4"] as const).find(isCards) ?? unit, isCertain: false };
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

  /** Whether titles with an ID stand in bold beside others of that form which have none. */
  private areSomeBoldTitlesNamed(): boolean {
    const isBold = ({ from }: Lesson): boolean => isBoldTitle(this.outline.lines[from]);
    return this.named.some(isBold) && this.lessonsBy("bold").some((one) => one.id === undefined && isBold(one));
  }

  /** Whether the source itself marks these as its lessons: each has an ID or a date, or all have the same fields. */
  private areMarked(unit: LessonUnit, lessons: readonly Lesson[]): boolean {
    if (unit === "heading" && this.sections.some(mayHoldSeveral)) return false;
    // A date with no title, or with only a list below it, may head all the lessons of that day.
    const isDays = unit === "heading" && this.isAllLists() && this.lessonsBy("bullet").length > lessons.length;
    const numbered = new Set(this.sections.filter(isDatedOrNumbered).map(({ from }) => from));
    const hasMark = ({ id, date, title, from }: Lesson): unknown =>
      id || (date ? title && !isDays : numbered.has(from));
    if (lessons.every(hasMark)) return true;
    if (unit === "row") return new Set(lessons.map(({ table }) => table?.header.join())).size === 1;
    return shareLabel(lessons.map(({ story }) => story));
  }

  /** Whether nearly all the text is in list items, and these are no fields such as "Cause". */
  private isAllLists(): boolean {
    const items = this.lessonsBy("bullet");
    const fields = shareOf(items, ({ title }) => isPartName(title.split(/[:：]/)[0] ?? ""));
    return Math.max(fields, this.leftOutBy(items).share) <= 1 - MOST;
  }

  /** Whether the file is one flat list, or one level of sections that hold nothing which could be a lesson itself. */
  private isOnlyReading(unit: LessonUnit, lessons: readonly Lesson[]): boolean {
    const { title, all } = this.source.tree;
    const sections = all.filter(({ heading, from }) => heading !== title && !this.about[from]);
    const lists = this.listsOutside(this.about).filter((list) => list.length > 0);
    if (this.lessonsBy("row").length > 0) return false;
    if (unit === "item")
      return (
        lists.length === 1 && sections.every(({ heading }) => heading.title === "" || isCollectionName(heading.text))
      );
    const isPlain = (one: HeadedSection): boolean => !one.isPart && one.children.length === 0;
    return (
      lists.length + this.lessonsBy("bold").length === 0 &&
      sections.length === lessons.length &&
      sections.every(isPlain) &&
      new Set(sections.map(isCounted)).size === 1
    );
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
    if (isCollection || this.named.some(({ from }) => from !== tree.title?.from)) return false;
    const isDated = dayInField(stemOf(path)) !== undefined || "date" in fields;
    // The dated list in one report is its timeline, so such a name raises the question.
    if (!isInFolder && (title === "" || !(isDated || parts * 2 >= Math.max(1, tree.top.length))))
      return mentionsOneReport(`${title} ${stemOf(path)}`) ? undefined : false;
    return (isInFolder && isDated) || !mentionsCollection(`${title} ${stemOf(path)}`) || undefined;
  }

  private unitByStructure(): LessonUnit {
    const { sections, rows, outline } = this;
    const items = this.cut("item");
    const listed = rows.length > 0 && items.length === rows.length ? "row" : "item";
    const isLog = shareOf(items, hasIdDateOrStatus) >= MOST && this.leftOutBy(items).share <= MAX_LEFT_OUT;
    if (sections.length === 0 || (isLog && items.some(({ id }) => id))) return listed;
    // With at most one dated line under each heading, the line starts that heading's story.
    const opensStories =
      items.length <= sections.length && shareOf(sections, ({ heading }) => heading.title !== "") >= MOST;
    if (isLog && opensStories)
      return shareOf(items, ({ from }) => /^[-*+] /.test(outline.lines[from] ?? "")) < 0.5 ? "heading" : listed;
    if (shareOf(sections, isDatedOrNumbered) >= 0.5) return "heading";
    const areTopics =
      shareOf(sections, ({ heading }) => wordCount(heading.title) <= TOPIC_WORDS) >= 0.5 && this.isAllLists();
    return isLog || (areTopics && !this.areMarked("heading", this.lessonsBy("heading"))) ? listed : "heading";
  }
}
