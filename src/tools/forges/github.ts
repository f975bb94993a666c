import * as z from "zod/mini";
import { isError } from "../../core/checks/finding.ts";
import type { Worded } from "../../core/checks/wording/word-findings.ts";
import type { CiEvent } from "../../core/gates/ci.ts";
import type { MergeSettings } from "../../core/gates/merge-buttons.ts";
import { usageError } from "../../lib/base/errors.ts";
import { printable, unixText } from "../../lib/base/text.ts";
import { branchOfRef } from "../../lib/git/history/branches.ts";
import { readText } from "../../lib/system/read.ts";
import { githubThread } from "./comments/threads.ts";
import type { Forge } from "./forge.ts";
import { inspectWorkflow } from "./github-workflow.ts";
import { type EventRepository, githubAdvice, githubSettings } from "./merge-settings.ts";

export function readEventFile<T>(path: string | undefined, schema: z.ZodMiniType<T>): T {
  const text = path ? readText(path) : undefined;
  if (text === undefined)
    throw usageError(
      `GITHUB_EVENT_PATH names no file ("${path ?? ""}"). It must hold the event, as GitHub Actions sets it.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(unixText(text));
  } catch (error) {
    throw usageError(`${path} is not JSON: ${(error as Error).message}`);
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw usageError(
    `${path} is not the event that GITHUB_EVENT_NAME names: "${parsed.error.issues[0]?.path.join(".")}" is missing or wrong.`,
  );
}

/** The schemas are built here, so that a command which reads no event doesn't pay for them. */
export function readActionsEvent(
  { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path }: NodeJS.ProcessEnv,
  settingsOf: (repo: EventRepository) => MergeSettings,
): CiEvent {
  const id = z.string().check(z.regex(/^[\da-f]{40,64}$/));
  const [text, flag] = [z.nullish(z.string()), z.optional(z.boolean())];
  if (name === "pull_request" || name === "pull_request_target") {
    const end = z.object({ sha: id, ref: z.optional(z.string()), repo: z.nullish(z.record(z.string(), z.unknown())) });
    const request = z.object({
      number: z.nullish(z.number()),
      title: text,
      body: text,
      user: z.nullish(z.object({ login: z.string() })),
      base: end,
      head: end,
    });
    const { number, title, body, user, base, head } = readEventFile(
      path,
      z.object({ pull_request: request }),
    ).pull_request;
    // The event's head is judged. The checkout's HEAD is GitHub's own trial merge, which never lands.
    const range = { bases: [base.sha], branch: base.ref, head: head.sha };
    const isPrivileged = name === "pull_request_target" || undefined;
    const author = { name: user?.login ?? "", email: "" };
    const landing = { reference: number ? `#${number}` : undefined, settings: settingsOf(base.repo ?? {}) };
    return { kind: "request", ...range, ...landing, title: title ?? "", body: body ?? "", author, isPrivileged };
  }
  if (name === "merge_group") {
    const schema = z.object({ merge_group: z.object({ base_sha: id, base_ref: text, head_sha: id }) });
    const group = readEventFile(path, schema).merge_group;
    return { kind: "queue", bases: [group.base_sha], branch: branchOfRef(group.base_ref ?? ""), head: group.head_sha };
  }
  if (name !== "push")
    throw usageError(
      `The event "${name ?? ""}" has no change to judge. Run "ci" and "verify" on pull_request, merge_group or push. On a schedule, run "audit" and "verify --all".`,
    );
  const repository = z.optional(z.object({ default_branch: z.optional(z.string()) }));
  const push = readEventFile(
    path,
    z.object({
      ref: z.string(),
      before: z.nullish(id),
      after: z.nullish(id),
      created: flag,
      deleted: flag,
      repository,
    }),
  );
  if (!push.after && !push.deleted) throw usageError(`${path} is not a push event: "after" is missing.`);
  const [before, after] = [(!push.created && push.before) || undefined, (!push.deleted && push.after) || undefined];
  return { kind: "push", ref: push.ref, before, after, defaultBranch: push.repository?.default_branch };
}

function escaped(text: string, more = /$^/g): string {
  const encode = (character: string): string =>
    `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return printable(text)
    .replace(/[%\r\n]/g, encode)
    .replace(more, encode);
}

function annotations(worded: readonly Worded[]): string {
  const lines = worded.map(({ finding, message, fix }) => {
    const properties = Object.entries({ file: finding.path, line: finding.line, title: finding.code })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}=${escaped(String(value), /[:,]/g)}`);
    return `::${isError(finding) ? "error" : "warning"} ${properties.join(",")}::${escaped(`${message}\n${fix}`)}`;
  });
  return lines.join("\n");
}

/** Defuses workflow commands: the runner obeys any log line that starts with "::" or contains "##[". */
function escapeWorkflowCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, "$1: ").replaceAll("##[", "## [");
}

export const github: Forge = {
  name: "github",
  ciName: "GitHub Actions",
  // Copilot's instructions and hooks say nothing about where the repository lives, and some of them are ours.
  isUsedBy: ({ has, filesUnder: listFilesUnder }) =>
    has(".github") &&
    (!(has(".github/instructions") || has(".github/hooks")) ||
      listFilesUnder(".github").some((path) => !/instructions|hooks\//.test(path))),
  isJob: (env) => Boolean(env.GITHUB_EVENT_NAME || env.GITHUB_ACTIONS),
  readEvent: (env) => readActionsEvent(env, githubSettings),
  readThread: (env) => {
    const schema = z.object({ pull_request: z.object({ number: z.int() }) });
    return githubThread(env, readEventFile(env.GITHUB_EVENT_PATH, schema).pull_request.number);
  },
  format: annotations,
  log: (text, findings) => [annotations(findings), escapeWorkflowCommands(text)].filter(Boolean).join("\n"),
  artifacts: (_, report, env) => [{ path: env.GITHUB_STEP_SUMMARY, text: report, appends: true }],
  // Any workflow can report a check under our job's name, so the owner reviews them all.
  job: {
    template: "github/workflow.yml",
    path: ".github/workflows/ledgerline.yml",
    writers: { "index-job": "github/index-job.yml", comment: "github/comment-job.yml" },
    inspect: inspectWorkflow,
    ownersPatterns: [".github/workflows/"],
  },
  templatePaths: [".github/", "", "docs/"].flatMap((folder) => [
    `${folder}pull_request_template.md`,
    `${folder}PULL_REQUEST_TEMPLATE.md`,
  ]),
  ownersPaths: [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"],
  generatedAttribute: "linguist-generated",
  settingsAdvice: githubAdvice,
};
