import { oneLine } from "../../../../lib/base/text.ts";
import type { YamlMap } from "../../../../lib/formats/yaml/fast-reader.ts";
import type { ChosenColumns } from "../choices.ts";
import { dayInField, withoutDay } from "../dates/dates.ts";
import { withLabels } from "../field-labels.ts";
import { readHeadline } from "../headline.ts";
import { firstSentence, type Lesson, storyOf } from "../lesson.ts";
import type { Outline } from "../outline.ts";
import type { SectionTree } from "../sections.ts";
import { isIncidentPartName, isPartName, plainName } from "../vocabulary.ts";
import { columnsOf } from "./columns.ts";
import { isStandardName } from "./headed.ts";
import { lessonOfRecord } from "./records.ts";
import { outlineText } from "./structured.ts";

export interface MarkdownSource {
  path: string;
  fields: YamlMap;
  outline: Outline;
  tree: SectionTree;
  chosen: ChosenColumns;
}

/** The file's name without its extension. For an index.md or a README, the folder's name. */
export function stemOf(path: string): string {
  return (
    path
      .replace(/\.\w+$/, "")
      .replace(/[\\/](?:index|readme)$/i, "")
      .split(/[\\/]/)
      .at(-1) ?? ""
  );
}

/** Whether the file is an architecture decision record (ADR), which describes a choice and no incident. */
export function isDecisionRecord({ path, tree }: MarkdownSource): boolean {
  const names = tree.top.map(({ heading }) => plainName(heading.text));
  const count = (pattern: RegExp): number => names.filter((name) => pattern.test(name)).length;
  if (count(/^(?:impact|timeline|root cause|what happened)/) > 0) return false;
  const signs = count(/^(?:decision(?: outcome| drivers)?|consequences|considered options)$/);
  const isNamed =
    /(?:^|[\\/])(?:adrs?|decisions)[\\/][^\\/]*$/i.test(path) || /^ADR[ -]?\d/.test(tree.title?.text ?? "");
  return isNamed || (signs > 0 && signs + count(/^(?:status|context)/) > 1);
}

export function incidentPartCount({ tree }: MarkdownSource): number {
  return tree.top.filter(({ heading }) => isIncidentPartName(heading.text)).length;
}

/** The whole file as one lesson. Fields come from front matter, else the title and labels, else the file's name. */
export function lessonOfFile({ path, fields, outline, tree, chosen }: MarkdownSource): Lesson {
  const [header, cells] = [Object.keys(fields), Object.values(fields).map(outlineText)];
  const range = { from: 0, to: outline.lines.length };
  const [first] = outline.headings;
  const heading = tree.title ?? (first && !isPartName(first.text) && first.level < 3 ? first : undefined);
  const columns = columnsOf(header, [], chosen);
  const id = header.findIndex((key) => /^(?:incident[_-]?)?id$/.test(key));
  const title = heading && !header.includes("title") ? -1 : header.findIndex((key) => /^(?:title|name)$/.test(key));
  const rule = header.indexOf("rule");
  const front = lessonOfRecord(
    header,
    cells,
    {
      ...columns,
      id: chosen.id ? columns.id : id,
      title: chosen.title ? columns.title : header.includes("title") ? header.indexOf("title") : title,
      rule: chosen.rule ? columns.rule : rule,
    },
    range,
  );
  const hasId = heading?.hasSeparatorAfterId === true && !isStandardName(heading.id ?? "");
  const headline = heading && readHeadline(heading.text, { hasId });
  const stem = stemOf(path);
  const fromName = withoutDay(stem)
    .replace(/[-_\s]+/g, " ")
    .trim();
  const hasWords = /\p{L}{2}/u.test(fromName) && !/^[\da-f ]+$/.test(fromName);
  const isHeadingTaken = headline && (front.title === "" || front.title === heading.text);
  const body = outline.lines.filter((_, at) => !(isHeadingTaken && at >= heading.from && at < heading.to));
  const nameId = /^[A-Z]+\d*-\d+(?:-\d+)?(?!\d)/.exec(stem)?.[0];
  const lesson = withLabels({
    ...front,
    id: front.id ?? headline?.id ?? (nameId && !isStandardName(nameId) ? nameId : undefined),
    // A template's heading "Title:" is a label.
    title: front.title || headline?.title.replace(/^title:?$/i, "") || "",
    date: front.date ?? headline?.date,
    status: front.status ?? headline?.status,
    story: storyOf(body),
    isReport: true,
  });
  const isOneOfSeveral =
    front.title === "" && !tree.title && heading !== undefined && tree.top.filter(({ isPart }) => !isPart).length > 1;
  const named = dayInField(stem.replaceAll("_", "-"));
  return {
    ...lesson,
    ...(named && (!lesson.date || lesson.dateSource) ? { date: named, dateSource: undefined } : {}),
    title: lesson.title || (hasWords ? fromName : firstSentence(oneLine(lesson.story.slice(0, 2000)))) || stem,
    titleSource: lesson.title
      ? isOneOfSeveral
        ? "its first heading"
        : lesson.titleSource
      : hasWords
        ? "its file's name"
        : "its first sentence",
    table: header.length > 0 ? { header, rows: [cells] } : undefined,
    story: [lesson.story, front.story].filter(Boolean).join("\n\n"),
  };
}
