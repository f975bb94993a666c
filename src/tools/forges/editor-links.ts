import { createHash } from "node:crypto";
import * as z from "zod/mini";
import { entryOf } from "../../core/apply/write-entries.ts";
import type { EntryDraft, RequestLinks } from "../../core/checks/wording/wording.ts";
import type { ChangeContext } from "../../core/judge/change-context.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { entryPath, readEntry, writeEntry } from "../../core/model/ledger/entry.ts";
import { idFromBytes, idOfPath, isPlaceholder } from "../../core/model/ledger/id.ts";
import { INDEX_NAME } from "../../core/model/ledger/ledger-index.ts";
import { dataWithoutSecrets } from "../../lib/base/secrets.ts";
import { clip, isoDay, printable } from "../../lib/base/text.ts";
import { linkTarget } from "../../lib/formats/markdown/markdown-text.ts";
import { newDocumentProblem } from "../../lib/formats/markdown/new-document.ts";
import { readEventFile } from "./github.ts";

/** One end of a pull request: its repository's home page, and its branch. */
interface RequestEnd {
  url: string | null | undefined;
  branch: string | null | undefined;
}

/** Where a forge's web pages are, below a repository's home page. */
interface WebPages {
  readEnds: (env: NodeJS.ProcessEnv) => Record<"base" | "head", RequestEnd>;
  file: string;
  editor: string;
  /** The editor's query parameters for the new file's path and its text. */
  parameters: [path: string, text: string];
  /** What the reader must do in the editor, besides committing. */
  hint?: string;
}

/** Servers refuse a request line of about 8,000 bytes, and a redirect to the sign-in page encodes the link again. */
const MOST_URL_LENGTH = 4000;

function readEventEnds(env: NodeJS.ProcessEnv): ReturnType<WebPages["readEnds"]> {
  const text = z.nullish(z.string());
  // A deleted fork has no `repo`.
  const end = z.object({ ref: text, repo: z.nullish(z.object({ html_url: text })) });
  const schema = z.object({ pull_request: z.object({ base: end, head: end }) });
  const { base, head } = readEventFile(env.GITHUB_EVENT_PATH, schema).pull_request;
  return { base: { url: base.repo?.html_url, branch: base.ref }, head: { url: head.repo?.html_url, branch: head.ref } };
}

const PAGES: Record<string, WebPages> = {
  github: { readEnds: readEventEnds, file: "blob", editor: "new", parameters: ["filename", "value"] },
  gitea: {
    readEnds: readEventEnds,
    file: "src/branch",
    editor: "_new",
    parameters: ["filename", "value"],
    // Gitea 1.25 shows the file's name as a folder, before an empty box. No form of the link avoids that.
    hint: "if the editor's name box is empty, press Backspace in it once",
  },
  gitlab: {
    readEnds: (env) => ({
      base: { url: env.CI_MERGE_REQUEST_PROJECT_URL, branch: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME },
      head: { url: env.CI_MERGE_REQUEST_SOURCE_PROJECT_URL, branch: env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME },
    }),
    file: "-/blob",
    editor: "-/new",
    parameters: ["file_name", "content"],
  },
};

/** Undefined where the event names no web page or no branch, as for Gitea's pull requests that are pushed to a ref. */
function pageUrl({ url, branch }: RequestEnd, page: string): string | undefined {
  if (!url || !/^https?:\/\/[^\s<>()]+$/.test(url) || !branch || branch.startsWith("refs/")) return undefined;
  return `${url}/${page}/${linkTarget(branch)}`;
}

/** An ID that follows from `seed`, so that each run of the job gives the same link, and two clicks one file. */
function steadyId(prefix: string, seed: string, taken: ReadonlySet<string | undefined>): string {
  for (let attempt = 0; ; attempt++) {
    const id = idFromBytes(prefix, createHash("sha256").update(`${attempt} ${seed}`).digest());
    if (!taken.has(id) && !isPlaceholder(id)) return id;
  }
}

/** The link that opens the forge's editor on a branch, with a valid entry filled in. Undefined if there can be none. */
export function newEntryUrl(
  forge: string,
  head: RequestEnd,
  { dir, prefix }: Pick<Policy["ledger"], "dir" | "prefix">,
  taken: ReadonlySet<string | undefined>,
  typed: EntryDraft,
): string | undefined {
  const pages = PAGES[forge];
  const editor = pages && pageUrl(head, pages.editor);
  if (!editor) return undefined;
  const draft = dataWithoutSecrets({ ...typed, title: printable(typed.title) });
  const id = steadyId(prefix, `${editor} ${draft.title}`, taken);
  for (const fitted of [draft, { title: draft.title }, { title: clip(draft.title, 200) }]) {
    const entry = entryOf(fitted, id, isoDay(new Date()));
    const path = entryPath(entry);
    // An empty rule shows where one goes, and its quotes make a colon or a hash safe to type.
    const text = writeEntry(entry).replace("\n---\n", '\nrule: ""\n---\n');
    const [pathKey, textKey] = pages.parameters;
    const url = `${editor}?${pathKey}=${linkTarget(`${dir}/${path}`)}&${textKey}=${linkTarget(text)}`;
    if (url.length <= MOST_URL_LENGTH && readEntry(path, text).ok && !newDocumentProblem(text)) return url;
  }
  return undefined;
}

/** The links for the pull request that a forge's job runs for. */
export async function loadRequestLinks(
  forge: string,
  env: NodeJS.ProcessEnv,
  { reader, ledgers, policy }: ChangeContext,
): Promise<RequestLinks | undefined> {
  const pages = PAGES[forge];
  if (!pages) return undefined;
  const { base, head } = pages.readEnds(env);
  const { trees } = reader.repository;
  const [landed = [], own = []] = await Promise.all(
    [ledgers.target, ledgers.result].map(({ tree }) => trees.files(tree)),
  );
  // A name typed into Gitea's empty box makes a folder of the entry's path, so the next link needs another ID.
  const taken = new Set([...landed, ...own].flatMap(({ path }) => path.split("/").map((name) => idOfPath(`/${name}`))));
  const index = `${ledgers.target.dir}/${INDEX_NAME}`;
  const [files, isAdopted] = [pageUrl(base, pages.file), await trees.file(ledgers.target.root, CONFIG_PATH)];
  const page = landed.some(({ path }) => path === INDEX_NAME) ? index : isAdopted && CONFIG_PATH;
  return {
    ledger: files && page && `${files}/${linkTarget(page)}`,
    newEntry(draft) {
      const url = newEntryUrl(forge, head, { ...policy.ledger, dir: ledgers.result.dir }, taken, draft);
      return url === undefined
        ? undefined
        : { text: `Record it in the browser${pages.hint ? ` (${pages.hint})` : ""}`, url };
    },
  };
}
