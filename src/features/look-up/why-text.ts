import { atomsOf } from "../../core/model/context/atoms.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { lessonOf, stateText } from "../../core/model/lessons/lesson.ts";
import { REVERSE_RELATION_WORDS } from "../../core/model/lessons/lineage.ts";
import { STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit, WhyResult } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { triggerOf } from "../../core/model/rules/trigger-index.ts";
import { oneLine, unique } from "../../lib/base/text.ts";
import { indented } from "../../terminal/paint.ts";
import { guardLines } from "../rules/guards-text.ts";
import type { Explanation } from "./why.ts";

function landingText({ commit, date, subject, isMerge }: LandingCommit): string {
  return `${date} in ${isMerge ? "merge" : "commit"} ${commit.slice(0, 12)}: ${subject}`;
}

type Trail = NonNullable<Explanation["trail"]>;

function withoutLanding({ id }: ListedEntry, isShallow: boolean): string {
  if (packOfId(id)) return `it happened in the source of the pack ${packOfId(id)}`;
  return isShallow ? "this shallow clone doesn't show it landing" : "not landed yet";
}

function entryText(entry: ListedEntry, { lineage, landings, isShallow, documents }: Trail): string {
  const landing = landings.get(entry.id);
  const lesson = lessonOf(lineage, entry);
  const facts = [
    entry.rule === undefined || entry.rule === entry.title ? "" : `rule: ${entry.rule}`,
    lesson.state === "guarded" ? stateText(lesson) : "",
    landing ? `landed ${landingText(landing)}` : withoutLanding(entry, isShallow),
    ...lineage
      .laterThan(entry)
      .map((link) => `${REVERSE_RELATION_WORDS[link.relation]} ${link.entry.id} on ${link.entry.date}`),
    ...lineage
      .documentsFrom(entry)
      .filter((one) => !documents.includes(one))
      .map(({ kind, name, path }) => `led to the ${kind} ${name} (${path})`),
  ];
  return `${entry.id}  ${entry.date}  ${STATE_WORDS[lesson.state]}  ${entry.title}\n${indented(facts.filter(Boolean).join("\n"))}`;
}

function headingOf({ kind, name, title, path }: AgentDocument): string {
  return `${kind} ${name}: ${title} (${path})`;
}

export function lineText({ subject: { name, line } }: WhyResult, isShallow: boolean): string {
  if (!line) return "";
  if (!line.writtenIn) return `${name} is not committed yet.`;
  const written = `${name} was written on ${landingText(line.writtenIn)}`;
  if (line.fixOf.length > 0) return `${written}\nThat is the fix of ${line.fixOf.join(", ")}.`;
  const doubt = isShallow ? " This clone is shallow, so the line may be older: git fetch --unshallow" : "";
  return `${written}\nThat is no recorded incident's fix.${doubt}\nFor the rules of the whole file, leave out ":${line.number}".`;
}

export function whyText(trail: Trail): string {
  const { lineage, documents, entries, exceptions } = trail;
  const shown = new Set<ListedEntry>();
  const show = (entry: ListedEntry): string => {
    const text = shown.has(entry) ? `${entry.id}, as above` : entryText(entry, trail);
    shown.add(entry);
    return text;
  };
  const documentText = (document: AgentDocument): string => {
    const chain = lineage.chainOf(lineage.behind(document));
    const reasons = atomsOf(document)
      .filter(({ kind }) => kind === "rationale")
      .map(({ text }) => `why: ${oneLine(text)}`);
    const missing = document.from.filter((id) => !lineage.get(id)).map((id) => `${id} is not in the ledger`);
    const lines = [
      `when: ${triggerOf(document)}`,
      ...reasons,
      ...guardLines(document, exceptions),
      ...missing,
      ...(chain.length + missing.length === 0 ? ["it names no incident"] : chain.map(show)),
    ];
    return `${headingOf(document)}\n${indented(lines.join("\n"))}`;
  };
  const guarding = unique(entries.flatMap((entry) => lessonOf(lineage, entry).guardedBy))
    .filter((rule) => !documents.includes(rule))
    .map((rule) => `${headingOf(rule)}\n${indented(guardLines(rule, exceptions).join("\n"))}`);
  return [...documents.map(documentText), ...entries.filter((entry) => !shown.has(entry)).map(show), ...guarding].join(
    "\n\n",
  );
}

export function invariantText({ subject: { path, text = "" }, rfcs }: WhyResult): string {
  const lines = rfcs.map(
    ({ number, status, title, path: file, landed }) =>
      `RFC-${number}  ${status ?? "no status"}  ${title} (${file})${landed ? `\n  landed ${landingText(landed)}` : ""}`,
  );
  return [`${text.trim().replace(/^#+ /, "")}\n(${path})`, lines.join("\n") || "No RFC names it."].join("\n\n");
}
