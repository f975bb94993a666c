import { readFileSync } from "node:fs";
import { type BuildOptions, type BuildResult, build, type Plugin } from "esbuild";
import { unique, unixText, withEscapes } from "../src/lib/base/text.ts";
import { checksum } from "../src/lib/system/checksum.ts";
import { listFiles } from "../src/lib/system/read.ts";
import { importedNames } from "./imported-names.ts";
import { licencesOf } from "./licences.ts";

/** Libraries that most runs never need. Each becomes a file that loads on first use, with the names that we import. */
const LAZY_LIBRARIES = [
  "@babel/parser",
  "@bomb.sh/tab/commander",
  "@csstools/css-tokenizer",
  "@clack/prompts",
  "@modelcontextprotocol/server",
  "@modelcontextprotocol/server/stdio",
  "@rgrove/parse-xml",
  "csv-parse/sync",
  "diff",
  "jsonc-parser",
  "markdown-it",
  "minisearch",
  "semver",
  "simple-git",
  "string-width",
  "tap-parser",
  "unbash",
  "yaml",
];

/** Node's own modules that cost milliseconds to load. */
const LAZY_BUILT_INS = ["node:child_process", "node:crypto", "node:os", "node:zlib"];

const SITE_SCRIPT = "site/site.js";
const LICENCES = "LICENSE-LIBRARIES";

const COMMON = {
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  // jsonc-parser's "main" hides its requires from a bundler.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  minify: true,
  write: false,
  metafile: true,
  legalComments: "none",
  lineLimit: 2000,
  // start.ts compiles the code itself, and there "import()" has no loader.
  supported: { "dynamic-import": false },
} as const;

/** A library's file in the release. A package's entry points share one file, and so one copy of its classes. */
function fileOf(library: string): string {
  return `lib/${library.replace(/^@([^/]+)\//, "$1-").replace(/\/.*/, "")}`;
}

function entriesIn(file: string, libraries: ReadonlyMap<string, string[]>): [library: string, names: string[]][] {
  return [...libraries].filter(([library]) => fileOf(library) === file);
}

function standIn(required: string, names: readonly string[]): string {
  const load = `(loaded ??= require(${JSON.stringify(required)}))`;
  // A default import can't be a getter, so it is a proxy that passes on calls and properties.
  if (names.includes("default")) {
    return `let loaded; export default new Proxy(function () {}, {
      apply: (_, self, args) => ${load}.default.apply(self, args),
      construct: (_, args) => new (${load}.default)(...args),
      get: (_, key) => ${load}.default[key],
    });`;
  }
  return `let loaded; module.exports = { ${names.map((name) => `get ${name}() { return ${load}.${name}; }`).join(", ")} };`;
}

/**
 * A lazy stand-in for a Node built-in. It lists no export names: those vary by Node version, and the build must be
 * reproducible. The proxy is the prototype, which esbuild keeps when it copies a module's exports.
 */
function builtInStandIn(required: string): string {
  return `let loaded; module.exports = Object.create(new Proxy({}, {
    get: (_, key) => (key === "__esModule" ? undefined : (loaded ??= require(${JSON.stringify(required)}))[key]),
  }));`;
}

/** Lets the source import a heavy library as usual, while the bundle loads it only when one of its names is used. */
function loadLazily(libraries: ReadonlyMap<string, string[]>): Plugin {
  return {
    name: "load-lazily",
    setup(bundler) {
      bundler.onResolve({ filter: /.*/ }, ({ path, namespace, importer }) => {
        if (namespace === "lazy") return { path, external: true };
        // The lazy file has only the names that we import, so a dependency that imports the library gets its own copy.
        if (libraries.has(path) && !importer.includes("node_modules")) return { path: fileOf(path), namespace: "lazy" };
        return LAZY_BUILT_INS.includes(path) ? { path, namespace: "lazy" } : undefined;
      });
      bundler.onLoad({ filter: /.*/, namespace: "lazy" }, ({ path }) => {
        if (LAZY_BUILT_INS.includes(path)) return { contents: builtInStandIn(path) };
        const names = entriesIn(path, libraries).flatMap(([, imported]) => imported);
        return { contents: standIn(path, names) };
      });
    },
  };
}

/** Leaves js-yaml out of the bundle. We use gray-matter only to split off front matter, never to parse it. */
const withoutJsYaml: Plugin = {
  name: "without-js-yaml",
  setup(bundler) {
    bundler.onResolve({ filter: /^js-yaml$/ }, ({ path }) => ({ path, namespace: "unused" }));
    bundler.onLoad({ filter: /.*/, namespace: "unused" }, () => ({
      contents: "exports.safeLoad = exports.safeDump = () => { throw new Error('not bundled'); };",
    }));
  },
};

/** tap-parser reads its diagnostics with yaml, and shares the release's copy, which therefore holds all of yaml. */
const WHOLE_YAML = 'export * from "yaml"; export * from "yaml/util";';
const withSharedYaml: Plugin = {
  name: "with-shared-yaml",
  setup(bundler) {
    bundler.onResolve({ filter: /^yaml(\/util)?$/ }, () => ({ path: fileOf("yaml"), external: true }));
  },
};

export async function bundle(version: string): Promise<Map<string, Buffer>> {
  const sources = listFiles("src").filter((path) => path.endsWith(".ts"));
  const libraries = importedNames(
    new Map(sources.map((path) => [`src/${path}`, readFileSync(`src/${path}`, "utf8")])),
    LAZY_LIBRARIES,
  );
  const jobs: [string, BuildOptions][] = [
    [
      "lib/main",
      {
        entryPoints: ["src/faces/cli/main.ts"],
        plugins: [loadLazily(libraries), withoutJsYaml],
        // start.ts compiles the bundle as one function, from Latin-1 text.
        banner: { js: "(function (require, __dirname, readPackedFile) {" },
        footer: { js: "})" },
        define: { LEDGERLINE_VERSION: JSON.stringify(version) },
      },
    ],
    [
      SITE_SCRIPT,
      { entryPoints: ["src/features/site/browser/main.ts"], platform: "browser", format: "iife", target: "es2022" },
    ],
    ["site/site.css", { entryPoints: ["src/features/site/browser/site.css"], target: "es2022" }],
    ...unique([...libraries.keys()].map(fileOf)).map((file): [string, BuildOptions] => {
      const lines = entriesIn(file, libraries).map(([library, names]) => `export { ${names} } from "${library}";`);
      if (file === fileOf("yaml")) return [file, { stdin: { contents: WHOLE_YAML, resolveDir: "." } }];
      return [file, { stdin: { contents: lines.join("\n"), resolveDir: "." }, plugins: [withSharedYaml] }];
    }),
  ];
  const results: BuildResult[] = await Promise.all(
    jobs.map(([, options]) => build({ ...COMMON, ...options, preserveSymlinks: true })),
  );
  const files = new Map(jobs.map(([path], at) => [path, Buffer.from(results[at]?.outputFiles?.[0]?.contents ?? [])]));
  // esbuild leaves the characters of a regular expression as they are, and start.ts reads Latin-1.
  files.set("lib/main", Buffer.from(withEscapes(String(files.get("lib/main")), /[\u0080-\uffff]/g)));
  // A site is published apart from the release, so its script carries its own notices.
  const notices = licencesIn(results.filter((_, at) => jobs[at]?.[0] === SITE_SCRIPT)).replace(/^(?=.)/gm, "// ");
  files.set(SITE_SCRIPT, Buffer.from(`${notices}\n${files.get(SITE_SCRIPT)}`));
  return files.set(LICENCES, Buffer.from(licencesIn(results)));
}

function licencesIn(results: readonly BuildResult[]): string {
  const outputs = results.flatMap(({ metafile }) => Object.values(metafile?.outputs ?? {}));
  const inputs = outputs.flatMap((output) => Object.entries(output.inputs));
  return licencesOf(inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([path]) => path));
}

/** What src/faces/api.ts exports, beside the types. */
const LIBRARY_DECLARATIONS = `
/** Why a call failed. A refused change is no failure: \`check\` returns its findings. */
export declare class LedgerlineError extends Error {
  private constructor();
  /** What the command would have exited with. */
  readonly exitCode: number;
  /** A command that fixes it, where there is one. */
  readonly fix: string | undefined;
}

/** Opens the project that holds a folder. Paths that are given to its methods start at that folder. */
export declare function open(folder: string): Promise<LedgerlineProject>;
`;

/** The npm package's library. "import" gets the same code as "require", so there is one error class and one queue of writes. */
export async function bundleLibrary(version: string): Promise<Map<string, Buffer>> {
  const result = await build({
    ...COMMON,
    entryPoints: ["src/faces/api.ts"],
    inject: ["scripts/library-process.ts"],
    plugins: [withoutJsYaml],
    preserveSymlinks: true,
    keepNames: true,
    define: { LEDGERLINE_VERSION: JSON.stringify(version) },
  });
  const texts = {
    "index.cjs": result.outputFiles[0]?.text ?? "",
    "index.js": 'import library from "./index.cjs";\n\nexport const { LedgerlineError, open } = library;\n',
    "index.d.cts":
      unixText(readFileSync("src/core/model/public-types.ts", "utf8")).replace(/^\/\*.*?\*\/\s*/s, "") +
      LIBRARY_DECLARATIONS,
    "index.d.ts": 'export * from "./index.cjs";\n',
    [LICENCES]: licencesIn([result]),
  };
  return new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
}

// On Node older than 20, the loader reruns itself with a newer Node that launch.sh finds. All its code is one
// statement, so that a single prettier-ignore comment covers it.
const LOADER_START = `#!/usr/bin/env node
/* eslint-disable */
// Generated by Ledgerline's build. It runs the program in ../lib, which "tar -xzf" can unpack.
// prettier-ignore
if (parseInt(process.versions.node, 10) < 20) {
  const { spawn, spawnSync } = require("child_process");
  const release = require("path").dirname(__dirname);
  const found = process.version + " at " + process.execPath;
  const env = Object.assign({}, process.env, { LEDGERLINE_RELEASE: release, LEDGERLINE_OLD_NODE: found });
  const search = spawnSync("sh", [release + "/hooks/launch.sh"], { env, stdio: ["ignore", "pipe", "inherit"] });
  if (search.error) console.error("ledgerline: This needs Node 20 or newer, and found " + found + ". Upgrade Node.");
  if (search.status !== 0) process.exit(3);
  const child = spawn(String(search.stdout), process.argv.slice(1), { stdio: "inherit" });
  // A terminal sends Ctrl-C to the child too.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (status, signal) => process.exit(signal ? 128 + require("os").constants.signals[signal] : status));
} else {`;

/** Builds bin/ledgerline, unminified: people read it before they run it, and codespell "corrects" short names. */
export async function bundleLoader(version: string, archives: ReadonlyMap<string, Buffer>): Promise<Buffer> {
  const checksums = JSON.stringify(Object.fromEntries([...archives].map(([path, bytes]) => [path, checksum(bytes)])));
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: ["src/faces/cli/start.ts"],
    minify: false,
    // An old Node parses the whole file before it can hand over.
    target: "es2017",
    banner: { js: LOADER_START },
    footer: { js: "}" },
    define: {
      LEDGERLINE_VERSION: JSON.stringify(version),
      LEDGERLINE_ARCHIVES: checksums,
      LEDGERLINE_BUILD: JSON.stringify(checksum(checksums).slice(0, 16)),
    },
  });
  return Buffer.from(outputFiles[0]?.contents ?? []);
}
