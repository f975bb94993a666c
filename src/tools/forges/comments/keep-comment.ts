import * as z from "zod/mini";
import { unixText } from "../../../lib/base/text.ts";
import { ApiFailure, type ForgeApi } from "./forge-api.ts";
import type { Thread } from "./thread.ts";

const MARKER = "<!-- ledgerline: this comment is kept up to date -->";
const MOST_PAGES = 100;

/** GitLab's names are second in each pair: `username`, `author`, `sha` and `description`. */
const text = z.nullish(z.string());
const userSchema = z.object({ login: text, username: text });
const commentSchema = z.object({
  id: z.number(),
  body: text,
  user: z.nullish(userSchema),
  author: z.nullish(userSchema),
});
const requestSchema = z.object({
  title: z.string(),
  head: z.optional(z.object({ sha: z.string() })),
  sha: text,
  body: text,
  description: text,
});

type Comment = z.infer<typeof commentSchema>;

/** All that a verdict on a pull request follows from, beside its target. */
export interface RequestState {
  head: string;
  title: string;
  body: string;
}

export interface CommentText {
  text: string;
  /** False if the text only replaces an earlier comment, and is no reason to start one. */
  isWorthPosting: boolean;
}

export type CommentOutcome = "posted" | "updated" | "unchanged" | "not-needed";

function parsed<T>(schema: z.ZodMiniType<T>, data: unknown, path: string): T {
  const result = schema.safeParse(data);
  if (!result.success) throw new ApiFailure(`The answer for ${path} is not what the forge's API gives.`);
  return result.data;
}

function loginOf(user: Comment["user"]): string {
  return user?.login ?? user?.username ?? "";
}

export async function fetchRequest(api: ForgeApi, { requestPath }: Thread): Promise<RequestState> {
  const request = parsed(requestSchema, (await api.call("GET", requestPath)).data, requestPath);
  const { head, sha, title, body, description } = request;
  return { head: head?.sha ?? sha ?? "", title, body: body ?? description ?? "" };
}

async function fetchOwnLogins(api: ForgeApi, { jobLogins }: Thread): Promise<string[]> {
  try {
    return [loginOf(parsed(userSchema, (await api.call("GET", "/user")).data, "/user"))];
  } catch (error) {
    if (error instanceof ApiFailure && [401, 403, 404].includes(error.status ?? 0)) return jobLogins;
    throw error;
  }
}

/** Our comments, oldest first. Anyone can type the marker, so the author must be ours too. */
async function fetchOwnComments(api: ForgeApi, { commentsPath }: Thread, logins: string[]): Promise<Comment[]> {
  const ours = new Map<number, Comment>();
  for (let page = 1; page <= MOST_PAGES; page++) {
    const { data, hasNextPage } = await api.call("GET", `${commentsPath}?per_page=100&page=${page}`);
    for (const comment of parsed(z.array(commentSchema), data, commentsPath)) {
      const login = loginOf(comment.user ?? comment.author);
      if (login && logins.includes(login) && comment.body?.startsWith(MARKER)) ours.set(comment.id, comment);
    }
    if (!hasNextPage) return [...ours.values()].sort((a, b) => a.id - b.id);
  }
  throw new ApiFailure(`The pull request has more than ${MOST_PAGES} pages of comments.`);
}

/** Leaves the pull request with at most one comment of ours, which has this text. */
export async function keepComment(api: ForgeApi, thread: Thread, comment: CommentText): Promise<CommentOutcome> {
  const body = `${MARKER}\n\n${comment.text}`.trim();
  let ours = await fetchOwnComments(api, thread, await fetchOwnLogins(api, thread));
  let outcome: CommentOutcome = "unchanged";
  if (ours.length === 0) {
    if (!comment.isWorthPosting) return "not-needed";
    const { data } = await api.call("POST", thread.commentsPath, { body });
    const { user, author } = parsed(commentSchema, data, thread.commentsPath);
    // Another run may have posted at the same time. Both then keep the older comment.
    ours = await fetchOwnComments(api, thread, [loginOf(user ?? author)]);
    outcome = "posted";
  }
  const [kept, ...copies] = ours;
  if (kept && unixText(kept.body ?? "").trim() !== body) {
    await api.call(thread.editMethod, thread.commentPath(kept.id), { body });
    outcome = "updated";
  }
  for (const { id } of copies)
    await api.call("DELETE", thread.commentPath(id)).catch((error) => {
      if (!(error instanceof ApiFailure && error.status === 404)) throw error;
    });
  return outcome;
}
