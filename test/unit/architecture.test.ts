import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../support/repo.ts";

const LAYERS = [
  ["start.ts", "main.ts", "api.ts"],
  ["cli"],
  ["mcp", "site"],
  ["install"],
  ["agents", "forges"],
  ["operations"],
  ["queries"],
  ["gates"],
  ["judge"],
  ["store"],
  ["git", "system"],
  ["checks"],
  ["model"],
  ["import", "search"],
  ["formats", "base"],
];
const SOURCE = join(CHECKOUT, "src");

const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

const files = readdirSync(SOURCE, { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => {
    const text = readFileSync(join(SOURCE, path), "utf8");
    // A plugin for another program is only text here, and so are its imports.
    const code = text.replace(/^const PLUGIN = `[\s\S]*?^`;$/m, "");
    return { path, text, imports: [...code.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => name) };
  });

const pathsOf = (matches) => files.filter(matches).map(({ path }) => path);

test("imports point down the layers only", () => {
  expect(pathsOf(({ path }) => layerOf(path) < 0)).toEqual([]);
  const upward = files.flatMap(({ path, imports }) =>
    imports
      .filter(
        (name) => name.startsWith(".") && layerOf(relative(SOURCE, join(SOURCE, dirname(path), name))) < layerOf(path),
      )
      .map((name) => `${path} → ${name}`),
  );
  expect(upward).toEqual([]);
});

test("the checks and all below them do no I/O", () => {
  const impure = ({ imports, text }) =>
    imports.some((name) => /^node:(?!vm$)/.test(name)) || /\bprocess\.(?!cpuUsage)\w/.test(text);
  expect(pathsOf((file) => layerOf(file.path) >= layerOf("checks") && impure(file))).toEqual([]);
});

test("only git/ and system/ start processes or write", () => {
  const starts = ({ imports }) => imports.includes("node:child_process") || imports.includes("simple-git");
  const writes = ({ text }) => /\b(?:writeFile|appendFile|rename|rm|mkdir|symlink|chmod)Sync\b/.test(text);
  expect(pathsOf((file) => (starts(file) || writes(file)) && !["git", "system"].includes(folderOf(file.path)))).toEqual(
    [],
  );
});

test("no git command line stands outside git/", () => {
  const runsGit = ({ text }) => /(?:repository\.(?:git|lines)|\b(?:tryGit|runGit|startGit|porcelain))\(/.test(text);
  expect(pathsOf((file) => runsGit(file) && folderOf(file.path) !== "git")).toEqual([]);
});

test("nothing below the faces prints, exits or reads the process's folder", () => {
  const usesProcess = ({ text }) => /\bprocess\.(?:stdout|stderr|exit|cwd)|\bconsole\./.test(text);
  expect(pathsOf((file) => layerOf(file.path) > layerOf("cli") && usesProcess(file))).toEqual([]);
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
