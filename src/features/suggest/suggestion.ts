import type { Suggestion } from "../../core/checks/wording/evidence.ts";
import { short } from "../../core/checks/wording/wording.ts";
import type { Entry } from "../../core/model/ledger/entry.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { byText, clip, counted } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { type MessageSignals, roleOfPath, titleOfSubject } from "./signals.ts";

/** A commit whose message gives a sign of an incident. */
export interface SignalledCommit {
  id: string;
  subject: string;
  day: string;
  signals: MessageSignals;
  /** The changed files. Empty if a partial clone lacks the trees. */
  paths: readonly string[];
  /** The recent fix whose lines this commit removed. */
  rewrites?: { id: string; subject: string; day: string; path: string; lines: number };
}

const MOST_PATHS = 5;

/** The signals are ordered by how often they were real incidents in samples. The fractions break ties. */
function scoreOf({ signals, rewrites, paths }: SignalledCommit): number {
  const roles = new Set(paths.map(roleOfPath));
  const strongest = signals.culprit ? 4 : rewrites ? 3 : signals.isRevert ? 2 : 1;
  const fixesCode = roles.has("code") || paths.length === 0;
  return (
    (fixesCode ? strongest : strongest / 4) +
    (signals.namesHarm ? 0.5 : 0) +
    (roles.has("code") && roles.has("test") ? 0.3 : 0) +
    (signals.culprit && rewrites ? 0.1 : 0)
  );
}

/** A commit's score halves in this time, so that a first ledger is about today's code. */
const HALF_LIFE_MS = 365 * 86_400_000;

function weightOf({ day }: SignalledCommit, now: number): number {
  return 0.5 ** (Math.max(0, now - Date.parse(day)) / HALF_LIFE_MS);
}

function reasonOf({ signals, rewrites, paths }: SignalledCommit): string {
  const roles = new Set(paths.map(roleOfPath));
  const sentences = [
    signals.culprit && `Its message names what broke it: "${signals.culprit}".`,
    rewrites &&
      `It rewrites ${counted(rewrites.lines, "line")} of ${rewrites.path} from the fix ${rewrites.id.slice(0, 10)} of ${rewrites.day} ("${clip(rewrites.subject, 72)}").`,
    signals.isRevert && "It reverts an earlier change.",
  ].filter(Boolean);
  if (sentences.length > 0) return sentences.join(" ");
  return `Its subject calls it a fix${roles.has("code") && roles.has("test") ? ", and it changes a test too" : ""}.`;
}

/**
 * The changed code files, or else setup files, or else tests. A name that starts with "!" would read as an exclusion.
 */
function fixedPaths(paths: readonly string[]): string[] {
  const byRole = ["code", "setup", "test"].map((role) =>
    paths.filter((path) => roleOfPath(path) === role && !path.startsWith("!")),
  );
  return byRole.find((some) => some.length > 0)?.slice(0, MOST_PATHS) ?? [];
}

/** Removes the other commits' ids that `reasonOf` put in a story, so that those commits don't count as recorded. */
export function withoutEvidence(story: string): string {
  return story.replace(/names what broke it: "[^"]*"|from the fix [\da-f]{10}/g, "");
}

/** Best first, in a stable order. A commit that changed only prose is left out. */
export function rankSuggestions(commits: readonly SignalledCommit[], now = Date.now()): Suggestion[] {
  return commits
    .filter(({ paths }) => paths.length === 0 || paths.some((path) => roleOfPath(path) !== "other"))
    .map((commit) => ({ commit, score: scoreOf(commit) * weightOf(commit, now) }))
    .sort((a, b) => b.score - a.score)
    .map(({ commit }) => {
      const { id, subject, day, paths } = commit;
      const reason = reasonOf(commit);
      const story = `Fixed in ${id.slice(0, 10)} ("${clip(subject, 120)}"). ${reason}`;
      return { commit: id, title: titleOfSubject(subject), reason, paths: fixedPaths(paths), date: day, story };
    });
}

/** The incidents whose paths match these files, newest first. Entries that promote, withdraw, redact or correct are skipped. */
export function incidentsOn(paths: readonly string[], entries: readonly ListedEntry[]): ListedEntry[] {
  return entries
    .filter(
      ({ status, relations }) =>
        status !== "withdrawn" && !(relations.withdraws ?? relations.redacts ?? relations.corrects),
    )
    .filter((entry) => !entry.relations.promotes && paths.some((path) => matchesPath(entry.paths, path)))
    .sort((a, b) => byText(b.date, a.date));
}

/** The incidents on a suggestion's paths that are not dated after its commit, newest first. */
export function incidentsBefore(suggestions: readonly Suggestion[], entries: readonly ListedEntry[]): ListedEntry[] {
  return incidentsOn(
    suggestions.flatMap(({ paths }) => paths),
    entries,
  ).filter((entry) =>
    suggestions.some(({ date, paths }) => entry.date <= date && incidentsOn(paths, [entry]).length > 0),
  );
}

export function addCommand({ commit }: Suggestion, tool: string): string {
  return `${tool} add --fix ${short(commit)}`;
}

export type SuggestionJson = Pick<Suggestion, "commit" | "title" | "reason" | "paths">;

export function suggestionJson({ commit, title, reason, paths }: Suggestion): SuggestionJson {
  return { commit, title, reason, paths };
}

/** The entry that records a suggestion. No rule is drafted, since few commit messages state a cause. */
export function draftOfSuggestion({
  title,
  date,
  paths,
  story,
}: Suggestion): Pick<Entry, "title" | "date" | "paths" | "body"> {
  return { title, date, paths, body: story };
}
