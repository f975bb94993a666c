import * as z from "zod/mini";
import { runOperation } from "../../core/apply/run-operation.ts";
import { STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import { SEARCH_KINDS } from "../../core/search/search-kinds.ts";
import { type EntryList, invalidEntryText } from "../../core/store/ledger/named-entries.ts";
import { inTurn } from "../../core/store/long-running.ts";
import type { Project } from "../../core/store/project.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { loadContextPage, remarkOn } from "../../features/context/context-page.ts";
import { searchProject } from "../../features/look-up/search-project.ts";
import { addEntry } from "../../features/record/add.ts";
import { draftRule, planProposal } from "../../features/rules/write-rule.ts";

/** A tool's description and schema are sent to the model at every turn, so keep them short. */
export interface McpTool<Input = never> {
  description: string;
  isReadOnly: boolean;
  input: z.ZodMiniType;
  answer: (project: Project, input: Input) => Promise<string>;
}

function tool<Input>(definition: McpTool<Input> & { input: z.ZodMiniType<Input> }): McpTool {
  return definition;
}

function text(description: string): z.ZodMiniString {
  return z.string().check(z.describe(description));
}

function texts(description: string): z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString>> {
  return z.optional(z.array(z.string()).check(z.describe(description)));
}

function withWarnings(answer: string, unreadable: EntryList["unreadable"]): string {
  return [...unreadable.map((file) => `Warning: ${invalidEntryText(file)}`), answer].join("\n\n");
}

const context = tool({
  description: "Get this repository's rules for some files, an action or a question. Call it before you plan a change.",
  isReadOnly: true,
  input: z.strictObject({
    path: texts("Files from the repository's top; they need not exist"),
    action: texts("Such as commit, merge or push"),
    query: z.optional(text("A question")),
    role: z.optional(text("Adds this role's contract")),
  }),
  async answer(project, input) {
    const page = await loadContextPage(project, input);
    const remark = page.answers && remarkOn(page.answers, "the search tool");
    return withWarnings([page.text, remark].filter(Boolean).join("\n\n") || "No rule applies.", page.unreadable);
  },
});

const search = tool({
  description: "Search past incidents, rules, invariants and RFCs by words. Call it when something breaks.",
  isReadOnly: true,
  input: z.strictObject({ query: z.string(), kind: z.optional(z.array(z.enum(SEARCH_KINDS))) }),
  async answer(project, { query, kind }) {
    const { json, unreadable } = await searchProject(project, query, { kind });
    const results = json.results.map(({ id, title, kind, status, state, snippet, path }) =>
      [`${id}: ${title} (${[kind, state ? STATE_WORDS[state] : status].filter(Boolean).join(", ")})`, snippet, path]
        .filter(Boolean)
        .join("\n"),
    );
    if (json.total > results.length) results.push(`${json.total - results.length} more match. Add a word.`);
    return withWarnings(results.join("\n\n") || "Nothing matches.", unreadable);
  },
});

const record = tool({
  description: "Record an incident in the append-only ledger, and get its ID. Search first. Put no secret in it.",
  isReadOnly: false,
  input: z.strictObject({
    title: text("What broke, in a line"),
    rule: z.optional(text("What to do from now on, in a sentence")),
    body: z.optional(text("What happened, the evidence and the fix, in Markdown")),
    path: texts("Globs of the files that it is about"),
    tag: z.optional(z.array(z.string())),
    recurs: texts("IDs of the entries that it repeats"),
  }),
  async answer(project, input) {
    const { id, path, similar = [] } = await inTurn(() => addEntry(project, input));
    const rows = similar.map((one) => `${one.id}: ${one.title}`);
    return [
      `Recorded ${id} in ${path}. Commit it with the fix. The merge's message needs this line: Ledger: ${id}`,
      rows.length > 0 &&
        `It is like:\n${rows.join("\n")}\nIf one happened again, run: ${toolFor(project.repository)} add --amend ${id} --recurs ITS-ID`,
    ]
      .filter(Boolean)
      .join("\n\n");
  },
});

const propose = tool({
  description: "Propose a rule. It binds nobody until a person approves it.",
  isReadOnly: false,
  input: z.strictObject({
    title: z.string(),
    body: text("The rule in Markdown, with its reason under ## Why"),
    trigger: z.optional(text("When it applies, in a line")),
    path: texts("Globs where it applies"),
    from: texts("IDs of the incidents behind it"),
    forbidText: texts("Regular expressions for lines that may not be added"),
    forbidCommand: texts("Regular expressions for commands that an agent may not run"),
  }),
  async answer(project, input) {
    const rule = await draftRule(project, undefined, input);
    const { path, notes } = await inTurn(() => runOperation(project, planProposal, rule));
    const approval = `Proposed in ${path}. A person approves it with: ${toolFor(project.repository)} approve ${rule.name}`;
    return [approval, ...notes].join("\n");
  },
});

export const MCP_TOOLS: Record<string, McpTool> = { context, search, record, propose };
