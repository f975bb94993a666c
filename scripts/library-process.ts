/*
 * In the library's bundle, these exports replace `process.env` and `process.argv`, which belong to the host program.
 * The host may itself be running in a git hook of any repository.
 */

/** Variables that would point git at another repository, index or history than the opened folder's. */
const REDIRECTS =
  /^GIT_(?:DIR|COMMON_DIR|(?:IMPLICIT_)?WORK_TREE|INDEX_FILE|PREFIX|CONFIG|NAMESPACE|(?:SHALLOW|GRAFT)_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH)$/;

const host: NodeJS.Process = require("node:process");

const env = new Proxy({} as NodeJS.ProcessEnv, {
  get: (_, name) => (REDIRECTS.test(String(name)) ? undefined : host.env[String(name)]),
  ownKeys: () => Object.keys(host.env).filter((name) => !REDIRECTS.test(name)),
  getOwnPropertyDescriptor: (_, name) => Object.getOwnPropertyDescriptor(host.env, name),
});

/** Printed fixes name this command when the project has no launcher of its own. */
const argv = [host.execPath, `${__dirname}/../release/bin/ledgerline`];

export { argv as "process.argv", env as "process.env" };
