import { resolve } from "node:path";
import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { findingsResult } from "../core/checks/wording/findings-result.ts";
import { wordFindings } from "../core/checks/wording/word-findings.ts";
import { auditBranch, checkChange, type Judgement } from "../core/gates/check-and-audit.ts";
import { RELATIONS } from "../core/model/ledger/entry.ts";
import { STATUSES } from "../core/model/ledger/status.ts";
import { STATES } from "../core/model/lessons/protection-words.ts";
import type { CheckResult, LedgerlineProject, Versioned } from "../core/model/public-types.ts";
import { SEARCH_KINDS } from "../core/search/search-kinds.ts";
import { loadConfig } from "../core/store/load-config.ts";
import { inTurn, withRepository } from "../core/store/long-running.ts";
import { type Project, projectOf } from "../core/store/project.ts";
import { workingSnapshot } from "../core/store/working-snapshot.ts";
import { loadContextPage } from "../features/context/context-page.ts";
import { filterEntries } from "../features/look-up/list-entries.ts";
import { searchProject } from "../features/look-up/search-project.ts";
import { showEntry } from "../features/look-up/show-entry.ts";
import { explain } from "../features/look-up/why.ts";
import { addEntry, isCorrecting, isRedaction } from "../features/record/add.ts";
import { EXIT, Failure, usageError } from "../lib/base/errors.ts";
import { dataWithoutSecrets } from "../lib/base/secrets.ts";
import type { Repository } from "../lib/git/repository.ts";
import { realPath } from "../lib/system/read.ts";
import { agentSign } from "../tools/clients/detect.ts";
import { AGENT_SUPPORT } from "../tools/clients/support.ts";

/** The error of a failed call. A refused change is not an error: `check` returns its findings. */
export class LedgerlineError extends Error {
  override readonly name = "LedgerlineError";
  readonly exitCode: number;
  readonly fix: string | undefined;

  constructor(cause: unknown) {
    super(cause instanceof Error ? cause.message : String(cause), { cause });
    this.exitCode = cause instanceof Failure ? cause.exitCode : EXIT.cannotVerify;
    this.fix = cause instanceof Failure ? cause.fix : undefined;
  }
}

/** Validates an argument. JavaScript callers have no compiler, and a misspelt option must not be ignored. */
function parsed<T>(schema: z.ZodMiniType<T>, value: unknown, name: string): T {
  const { data, error } = schema.safeParse(value, { error: english().localeError });
  const [issue] = error?.issues ?? [];
  if (issue) throw usageError(`${[name, ...issue.path.slice(0, 1)].join(".")}: ${issue.message}`);
  return data as T;
}

function many<T>(item: z.ZodMiniType<T>): z.ZodMiniType<T[] | undefined> {
  return z.optional(
    z.pipe(
      z.transform((given) => [given].flat()),
      z.array(item),
    ),
  );
}

const text = z.optional(z.string());
const texts = many(z.string());
const INPUTS = {
  check: z.strictObject({ range: text, message: text }),
  list: z.strictObject({
    status: many(z.enum([...STATES, ...STATUSES])),
    tag: texts,
    path: texts,
    field: texts,
    since: text,
  }),
  search: z.strictObject({ kind: many(z.enum(SEARCH_KINDS)), limit: z.optional(z.int().check(z.gte(1))) }),
  context: z.strictObject({
    path: texts,
    action: texts,
    query: text,
    role: text,
    project: text,
    budget: z.optional(z.int().check(z.gte(0))),
  }),
  add: z
    .strictObject({
      title: text,
      remove: texts,
      rule: text,
      body: text,
      date: text,
      path: texts,
      tag: texts,
      field: texts,
      ...Object.fromEntries(RELATIONS.map((name) => [name, texts])),
    })
    .check(
      z.refine((input) => input.title !== undefined || isRedaction(input) || isCorrecting(input), {
        path: ["title"],
        error: "is missing",
      }),
    ),
};

function openedProject(folder: string): LedgerlineProject {
  const running = new Set<Promise<unknown>>();
  let isClosed = false;
  const call = async <T extends object>(work: (repository: Repository) => Promise<T>): Promise<Versioned<T>> => {
    const result = isClosed ? Promise.reject(usageError("This project is closed.")) : withRepository(folder, work);
    running.add(result);
    try {
      // The JSON round trip drops undefined fields, and keeps callers from mutating cached objects.
      return JSON.parse(JSON.stringify({ format: 1, ...(await result) }));
    } catch (error) {
      throw new LedgerlineError(error);
    } finally {
      running.delete(result);
    }
  };
  const query = <T extends object>(read: (project: Project) => Promise<{ json: T }>): Promise<Versioned<T>> =>
    call(async (repository) => (await read(await projectOf(repository, AGENT_SUPPORT))).json);
  const worded = ({ findings, fixes }: Judgement): CheckResult => findingsResult(wordFindings(findings, fixes));
  return {
    check: (input = {}) =>
      call(async (repository) =>
        worded(await checkChange(repository, parsed(INPUTS.check, input, "check"), Boolean(agentSign()))),
      ),
    audit: (ref) =>
      call(async (repository) => {
        const audited = await auditBranch(repository, parsed(text, ref, "audit"));
        return { ...worded(audited), summary: audited.summary };
      }),
    list: (input = {}) => query((project) => filterEntries(project, parsed(INPUTS.list, input, "list"))),
    show: (id) => query((project) => showEntry(project, parsed(z.string(), id, "show"))),
    search: (words, input = {}) =>
      query((project) =>
        searchProject(project, parsed(z.string(), words, "search"), parsed(INPUTS.search, input, "search")),
      ),
    why: (subject) => query((project) => explain(project, parsed(z.string(), subject, "why"))).then(dataWithoutSecrets),
    context: (input = {}) => query((project) => loadContextPage(project, parsed(INPUTS.context, input, "context"))),
    add: (input) =>
      query(async (project) => {
        const { id, path } = await inTurn(() => addEntry(project, parsed(INPUTS.add, input, "add")));
        return { json: { ok: true as const, id, path } };
      }),
    async close() {
      isClosed = true;
      await Promise.allSettled(running);
    },
  };
}

/** Opens the project that holds a folder. Paths that are given to its methods start at that folder. */
export async function open(folder: string): Promise<LedgerlineProject> {
  try {
    const place = realPath(resolve(parsed(z.string(), folder, "open")));
    await withRepository(place, async (repository) => {
      // Throws if there is no config. `check` reports an invalid one; a bare repository's is read for each revision.
      if (repository.hasWorkingTree && !(await loadConfig(workingSnapshot(repository))))
        await projectOf(repository, AGENT_SUPPORT);
    });
    return openedProject(place);
  } catch (error) {
    throw new LedgerlineError(error);
  }
}
