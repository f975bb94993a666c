import type { Command } from "commander";
import type { Suggestion } from "../../core/checks/wording/evidence.ts";
import { short } from "../../core/checks/wording/wording.ts";
import { loadConfig } from "../../core/store/load-config.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { counted, printable } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { type FormatOption, isInteractive, printEither, printStderr, showProgress } from "../../terminal/print.ts";
import { type FoundSuggestions, suggest } from "./suggest.ts";
import { addCommand, suggestionJson } from "./suggestion.ts";

const SHOWN_AS_TEXT = 20;

function suggestionText(suggestion: Suggestion, tool: string): string {
  const { commit, date, title, reason } = suggestion;
  return `${short(commit)}  ${date}  ${title}\n  ${reason}\n    ${addCommand(suggestion, tool)}`;
}

function listText({ suggestions, commitCount }: FoundSuggestions, limit: number, tool: string): string {
  const read = counted(commitCount, "commit");
  if (suggestions.length === 0) return `Nothing in ${read} looks like an incident that the ledger lacks.`;
  const more = suggestions.length > limit ? ` These are the best ${limit}; --limit shows more.` : "";
  return [
    ...suggestions.slice(0, limit).map((one) => suggestionText(one, tool)),
    `${counted(suggestions.length, "suggestion")} from ${read}.${more} Read a commit before you record it.`,
  ].join("\n\n");
}

/** Asks which suggestion to record, and runs the command that was printed for it. */
async function offerToRecord(suggestions: readonly Suggestion[], { parent }: Command): Promise<void> {
  const { askChoice } = await import("../../terminal/prompts.ts");
  const offers = suggestions.map(({ commit, title }) => [commit, printable(`${short(commit)}  ${title}`)]);
  const choice = await askChoice<string>("Record one of these?", { none: "Not now", ...Object.fromEntries(offers) });
  if (choice !== "none") await parent?.parseAsync(["add", "--fix", choice], { from: "user" });
}

export async function run(
  range: string | undefined,
  options: FormatOption & { limit?: number },
  command: Command,
): Promise<void> {
  const repository = await Repository.open(process.cwd());
  const found = await suggest(repository, range, showProgress).finally(() => showProgress(""));
  const json = { suggestions: found.suggestions.slice(0, options.limit).map(suggestionJson) };
  printEither(options, json, () => listText(found, options.limit ?? SHOWN_AS_TEXT, toolFor(repository)));
  for (const note of found.unseen) printStderr(note);
  const shown = found.suggestions.slice(0, options.limit ?? SHOWN_AS_TEXT);
  const mayAsk = shown.length > 0 && options.format === "text" && isInteractive() && process.stdout.isTTY;
  if (mayAsk && repository.hasWorkingTree && (await loadConfig(new RepoReader(repository).workingTree)))
    await offerToRecord(shown, command);
}
