import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../support/repo.ts";

const LAYERS = [
  ["faces"],
  ["features"],
  ["terminal"],
  ["tools"],
  ["core/apply"],
  ["core/verify"],
  ["core/gates"],
  ["core/judge"],
  ["core/store"],
  ["core/checks"],
  ["core/model"],
  ["core/guards"],
  ["core/search"],
  ["lib/git", "lib/system"],
  ["lib/formats", "lib/base"],
];
const PURE = ["core/checks", "core/model", "core/guards", "core/search", "lib/formats", "lib/base"];
const SOURCE = join(CHECKOUT, "src");

const isIn = (path, ...folders) => folders.some((folder) => path.startsWith(`${folder}/`));
const layerOf = (path) => LAYERS.findIndex((folders) => isIn(path, ...folders));
const featureOf = (path) => /^features\/([^/]+)\//.exec(path)?.[1];

const files = readdirSync(SOURCE, { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => {
    // A script for another program is only text here, and so are its imports and its writes.
    const scripts = /^(?:export )?const (?:PLUGIN|MOCHA_REPORTER) = `[\s\S]*?^`;$/m;
    const text = readFileSync(join(SOURCE, path), "utf8").replace(scripts, "");
    return { path, text, imports: [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => name) };
  });

const pathsOf = (matches) => files.filter(matches).map(({ path }) => path);

const edges = files.flatMap(({ path, imports }) =>
  imports.filter((name) => name.startsWith(".")).map((name) => [path, join(dirname(path), name)]),
);

test("imports point down the layers only", () => {
  expect(pathsOf(({ path }) => layerOf(path) < 0)).toEqual([]);
  expect(edges.filter(([from, to]) => layerOf(to) < layerOf(from))).toEqual([]);
});

test("the features form no cycle", () => {
  let uses = edges.map((edge) => edge.map(featureOf)).filter(([from, to]) => from && to && from !== to);
  expect(uses).toContainEqual(["prove", "rules"]);
  // Taking away each use of a feature that uses no other leaves just the cycles, and what leads to them.
  for (let count = 0; count !== uses.length; ) {
    count = uses.length;
    uses = uses.filter(([, to]) => uses.some(([from]) => from === to));
  }
  expect([...new Set(uses.map((pair) => pair.join(" → ")))]).toEqual([]);
});

test("each feature defines its commands, and the architecture page lists it", () => {
  const page = readFileSync(join(CHECKOUT, "docs/contributing.md"), "utf8");
  for (const feature of readdirSync(join(SOURCE, "features"))) {
    expect(edges).toContainEqual(["faces/cli/program.ts", `features/${feature}/commands.ts`]);
    expect(page).toContain(`| \`${feature}\` |`);
  }
});

test("the checks, and all that they rest on, do no I/O", () => {
  const impure = ({ imports, text }) =>
    imports.some((name) => /^node:(?!vm$)/.test(name)) || /\bprocess\.(?!cpuUsage\b)\w/.test(text);
  expect(pathsOf((file) => isIn(file.path, ...PURE) && impure(file))).toEqual([]);
  expect(edges.filter(([from, to]) => isIn(from, ...PURE) && !isIn(to, ...PURE))).toEqual([]);
});

test("only git/ and system/ start processes or write", () => {
  const starts = ({ imports }) => imports.includes("node:child_process") || imports.includes("simple-git");
  const writes = ({ text }) => /\b(?:writeFile|appendFile|rename|rm|mkdir|symlink|chmod)Sync\b/.test(text);
  expect(pathsOf((file) => (starts(file) || writes(file)) && !isIn(file.path, "lib/git", "lib/system"))).toEqual([]);
});

test("no git command line stands outside git/", () => {
  const runsGit = ({ text }) => /(?:repository\.(?:git|lines)|\b(?:tryGit|runGit|startGit|porcelain))\(/.test(text);
  expect(pathsOf((file) => runsGit(file) && !isIn(file.path, "lib/git"))).toEqual([]);
});

test("only the faces, the terminal and a feature's commands and hooks print, exit or read the process's folder", () => {
  const mayUse = ({ path }) =>
    isIn(path, "faces/cli", "terminal") || /^features\/.*-(?:command|hooks?)\.ts$/.test(path);
  const usesProcess = ({ text }) => /\bprocess\.(?:stdout|stderr|exit|cwd)|\bconsole\./.test(text);
  expect(pathsOf((file) => !mayUse(file) && usesProcess(file))).toEqual([]);
});

test("a type's name means one thing in the whole tree", () => {
  const names = files.flatMap(({ text }) =>
    [...text.matchAll(/^(?:export )?(?:type|interface|class) (\w+)/gm)].map(([, name]) => name),
  );
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test("the oracle, and the data that it reads, take nothing from the product", () => {
  const soak = join(CHECKOUT, "test/soak");
  const own = ["graph.ts", "state.ts", ...readdirSync(join(soak, "oracle")).map((name) => `oracle/${name}`)];
  const imported = own.flatMap((path) =>
    [...readFileSync(join(soak, path), "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) =>
      join(dirname(path), name),
    ),
  );
  expect(imported).toContain("oracle/kernel.ts");
  expect(imported.filter((path) => !own.includes(path))).toEqual([]);
});
