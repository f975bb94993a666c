import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CHECKOUT, Run } from "../../support/repo.ts";
import { installFromConda } from "./programs.ts";

const NOBODY = 65534;
export const PASSWORD = "made-up-password";

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function settings(home, port) {
  return `WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[repository]
ROOT = ${home}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;
}

/** Asks again until the answer is no longer undefined, for a minute at most. */
export async function eventually(what, ask) {
  for (let tries = 0; tries < 300; tries++) {
    const answer = await ask();
    if (answer !== undefined) return answer;
    await setTimeout(200);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** A Gitea on loopback, with the one user "owner". Gitea won't run as root, so under root it runs as nobody. */
export async function startGitea() {
  const { bin } = await installFromConda(["gitea=1.25.5"]);
  const home = mkdtempSync(join(tmpdir(), "ledgerline-gitea-"));
  const port = await findFreePort();
  // Another user may be unable to read the checkout, the cache of programs and our Node.
  cpSync(join(bin, "gitea"), join(home, "bin/gitea"));
  cpSync(process.execPath, join(home, "bin/node"), { dereference: true });
  cpSync(join(CHECKOUT, "dist/release"), join(home, "release"), { recursive: true });
  writeFileSync(join(home, "app.ini"), settings(home, port));
  writeFileSync(join(home, ".gitconfig"), "[safe]\nbareRepository = explicit\n");
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) spawnSync("chown", ["-R", `${NOBODY}:${NOBODY}`, home]);
  const options = {
    ...user,
    cwd: home,
    env: { HOME: home, USER: "gitea", PATH: `${home}/bin:/usr/local/bin:/usr/bin:/bin` },
  };
  const run = (command, ...args) => {
    const { status, stdout, stderr, error } = spawnSync(command, args, { ...options, encoding: "utf8" });
    if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${error ?? stdout + stderr}`);
    return new Run(status, stdout, stderr);
  };
  const config = ["--config", join(home, "app.ini")];
  const admin = (...args) => run("gitea", ...config, "admin", ...args);
  const addUser = (login) => {
    const account = [`--username=${login}`, `--password=${PASSWORD}`, `--email=${login}@example.com`];
    admin("user", "create", ...account, "--must-change-password=false");
  };
  const api = async (method, path, body, login = "owner") => {
    const headers = { authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`, "content-type": "application/json" };
    const response = await fetch(`http://127.0.0.1:${port}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, data: text ? JSON.parse(text) : undefined };
  };
  const url = `http://127.0.0.1:${port}`;
  /** A web page, as the owner sees it after signing in. */
  const page = async (path) => {
    const form = new URLSearchParams({ user_name: "owner", password: PASSWORD });
    const login = await fetch(`${url}/user/login`, { method: "POST", body: form, redirect: "manual" });
    const cookies = new Map(login.headers.getSetCookie().map((cookie) => cookie.split(";")[0].split("=", 2)));
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url + path, { headers: { cookie } });
    return { status: response.status, data: await response.text() };
  };
  let server = null;
  const stop = async () => {
    if (server?.kill("SIGKILL")) await once(server, "exit");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    run("gitea", ...config, "migrate");
    addUser("owner");
    server = spawn("gitea", [...config, "web"], { ...options, stdio: ["ignore", "ignore", "inherit"] });
    await eventually("Gitea to start", () => api("GET", "/version").catch(() => undefined));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    url,
    api,
    page,
    admin,
    addUser,
    stop,
    cli: (...args) => run("node", join(home, "release/bin/ledgerline"), ...args),
    folderOf: (name) => join(home, "repositories/owner", `${name}.git`),
    urlOf: (name) => `http://owner:${PASSWORD}@127.0.0.1:${port}/owner/${name}.git`,
  };
}
