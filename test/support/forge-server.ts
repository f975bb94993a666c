import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Run } from "./repo.ts";

export const TOKEN = "made-up-comment-token";

/** The paths and shapes in GitHub's "REST API endpoints for issue comments", and in GitLab's "Notes API". */
const DIALECTS = {
  github: {
    login: "github-actions[bot]",
    request: "/repos/team/app/pulls/1",
    comments: "/repos/team/app/issues/1/comments",
    comment: "/repos/team/app/issues/comments/",
    edit: "PATCH",
    mostCharacters: 65_536,
    user: () => [403, { message: "Resource not accessible by integration" }],
    showRequest: ({ head, title, body }) => ({ title, body, head: { sha: head } }),
    show: ({ id, body, login }) => ({ id, body, user: { login } }),
    ordered: (comments) => comments,
  },
  gitlab: {
    login: "project_1_bot",
    request: "/projects/1/merge_requests/1",
    comments: "/projects/1/merge_requests/1/notes",
    comment: "/projects/1/merge_requests/1/notes/",
    edit: "PUT",
    mostCharacters: 1_000_000,
    user: (username) => [200, { id: 7, username }],
    showRequest: ({ head, title, body }) => ({ title, description: body, sha: head }),
    show: ({ id, body, login }) => ({ id, body, author: { username: login } }),
    ordered: (comments) => comments.toReversed(),
  },
};

/** A forge's comment API on loopback, for one pull request. `intercept` may answer a call in its place. */
export async function startForgeServer(name) {
  const dialect = DIALECTS[name];
  let lastId = 0;
  const forge = {
    login: dialect.login,
    request: { head: "", title: "A title", body: "" },
    comments: [],
    writes: [],
    intercept: (_method, _path) => undefined,
    add: (login, body) => forge.comments[forge.comments.push({ id: ++lastId, login, body }) - 1],
  };
  const answer = (method, { pathname, searchParams }, sent) => {
    const comment = forge.comments.find(({ id }) => pathname === dialect.comment + id);
    if (method !== "GET") forge.writes.push(method);
    if (sent?.body.length > dialect.mostCharacters) return [422, { message: "Body is too long" }];
    if (method === "GET" && pathname === "/user") return dialect.user(forge.login);
    if (method === "GET" && pathname === dialect.request) return [200, dialect.showRequest(forge.request)];
    if (method === "GET" && pathname === dialect.comments) {
      const [size, page] = [Math.min(searchParams.get("per_page") ?? 20, 100), Number(searchParams.get("page") ?? 1)];
      const shown = dialect.ordered(forge.comments).slice((page - 1) * size, page * size);
      const next = { link: `<${forge.url}${pathname}?page=${page + 1}>; rel="next"` };
      return [200, shown.map(dialect.show), page * size < forge.comments.length ? next : {}];
    }
    if (method === "POST" && pathname === dialect.comments)
      return [201, dialect.show(forge.add(forge.login, sent.body))];
    if (comment && method === dialect.edit) return [200, dialect.show(Object.assign(comment, { body: sent.body }))];
    if (!comment || method !== "DELETE") return [404, { message: "Not Found" }];
    forge.comments = forge.comments.filter((one) => one !== comment);
    return [204];
  };
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, forge.url);
    const sent = Number(headers["content-length"]) > 0 ? await json(request) : undefined;
    const [status, data, more] =
      headers.authorization === `Bearer ${TOKEN}`
        ? ((await forge.intercept(method, url.pathname)) ?? answer(method, url, sent))
        : [401, { message: `Bad credentials: ${headers.authorization}` }];
    response.writeHead(status, more).end(typeof data === "string" ? data : JSON.stringify(data));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const env =
    name === "github"
      ? { GITHUB_API_URL: url, GITHUB_SERVER_URL: url, GITHUB_REPOSITORY: "team/app" }
      : {
          CI_API_V4_URL: url,
          CI_MERGE_REQUEST_PROJECT_URL: `${url}/team/app`,
          CI_MERGE_REQUEST_PROJECT_ID: "1",
          CI_MERGE_REQUEST_IID: "1",
        };
  return Object.assign(forge, { url, env, stop: () => server.close().closeAllConnections() });
}

/** Runs a program in a repository without blocking this thread, so that the server can answer it. */
export function runBesideServer(repo, command, args) {
  return new Promise((resolve) => {
    execFile(command, args, { cwd: repo.dir, env: repo.env }, (error, stdout, stderr) =>
      resolve(new Run(error?.code ?? 0, stdout, stderr)),
    );
  });
}
