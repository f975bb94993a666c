import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../../src/checks/run-checks.ts";
import { CHECKOUT } from "../support/repo.ts";

const LAYERS = [
  ["start.ts", "main.ts"],
  ["commands"],
  ["release"],
  ["agents", "forges", "render"],
  ["gates"],
  ["git", "files"],
  ["checks"],
  ["ledger", "kernel", "rules", "config"],
  ["text"],
];
const SOURCE = join(CHECKOUT, "src");

const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

const files = readdirSync(SOURCE, { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => {
    const text = readFileSync(join(SOURCE, path), "utf8");
    return { path, text, imports: [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => name) };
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
    imports.some((name) => /^node:(?!vm$)/.test(name)) || /\bprocess\.\w/.test(text);
  expect(pathsOf((file) => layerOf(file.path) >= layerOf("checks") && impure(file))).toEqual([]);
});

test("only git/ starts processes, and only files/ and git/ write", () => {
  const starts = ({ imports }) => imports.includes("node:child_process") || imports.includes("simple-git");
  expect(pathsOf((file) => starts(file) && folderOf(file.path) !== "git")).toEqual([]);
  const writes = ({ text }) => /\b(?:writeFile|appendFile|rename|rm|mkdir|symlink|chmod)Sync\b/.test(text);
  expect(pathsOf((file) => writes(file) && !["files", "git"].includes(folderOf(file.path)))).toEqual([]);
});

test("every check of a change is registered", () => {
  const written = files.flatMap(({ text }) =>
    [...text.matchAll(/^export function (check\w+)\([^)]*: Change\)/gm)].map(([, name]) => name),
  );
  expect(CHECKS.map(({ name }) => name).sort()).toEqual(written.sort());
});
