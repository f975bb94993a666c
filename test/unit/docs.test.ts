import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CODES } from "../../src/core/checks/registry.ts";
import { DEFAULT_POLICY } from "../../src/core/model/config/policy.ts";
import { settingsOf } from "../../src/core/model/config/read-config.ts";
import { cellsOf } from "../../src/core/model/derived-table.ts";
import { buildProgram } from "../../src/faces/cli/program.ts";
import { commandsOf } from "../support/commands.ts";
import { CHECKOUT } from "../support/repo.ts";

const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");

const pagesIn = (folder) =>
  readdirSync(join(CHECKOUT, folder), { withFileTypes: true }).flatMap((item) => {
    const path = `${folder}/${item.name}`;
    if (item.isDirectory()) return pagesIn(path);
    return item.isFile() && path.endsWith(".md") ? [path] : [];
  });

function rowsOf(page) {
  return read(`docs/reference/${page}.md`)
    .split("\n")
    .filter((line) => line.startsWith("| `"))
    .map((line) => cellsOf(line.replaceAll("`", "")));
}

test("the reference has every command with its options, and each command's help has an example", () => {
  const listed = new Map(
    rowsOf("commands").map(([usage, , options = ""]) => [/^[a-z]+(?: [a-z]+)?/.exec(usage)[0], options]),
  );
  const commands = commandsOf(buildProgram());
  expect(
    [...listed].map(([name, options]) => [name, listed.get(options.replace(/^as /, "")) ?? options]).sort(),
  ).toEqual(commands.map(([name, { options }]) => [name, options.map(({ long }) => long).join(" ")]).sort());
  for (const [name, command] of commands) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toContain(`Example:\n  ledgerline ${name}`);
  }
});

test("the main help leads with ten commands, and leaves out only those that programs call", () => {
  const program = buildProgram();
  let help = "";
  program.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const [, leading, more] = /Commands:\n(.*)\nMore commands.*?\n(.*)\nExample/s.exec(help);
  const described = [...leading.matchAll(/^ {2}([a-z]+)/gm)].map(([, name]) => name);
  expect(described).toHaveLength(10);
  const shown = [...described, ...more.match(/[a-z]+/g)];
  const names = program.commands.map((command) => command.name());
  expect(names.filter((name) => !shown.includes(name)).sort()).toEqual(["agent", "ci", "comment", "hook", "mcp"]);
});

test("the reference has every key with its default, and every finding code", () => {
  const defaults = [...settingsOf(DEFAULT_POLICY)].map(([key, value]) => [
    key,
    Array.isArray(value) ? `[${value}]` : value,
  ]);
  expect(rowsOf("config").map((row) => row.slice(0, 2))).toEqual(defaults);
  expect(
    rowsOf("finding-codes")
      .map(([code]) => code)
      .sort(),
  ).toEqual(CODES.toSorted());
});

test("every link leads somewhere, and the README or its folder's contents lead to every page", () => {
  const pages = pagesIn("docs");
  for (const page of ["README.md", "RELEASE-NOTES.md", ...pages]) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(join(CHECKOUT, target)), `${page}: ${link}`).toBe(true);
      if (anchor)
        expect(read(target).toLowerCase(), `${page}: ${link}`).toContain(`# ${anchor.replaceAll("-", " ")}\n`);
    }
  }
  const isListed = (page) =>
    dirname(page) === "docs" || basename(page) === "README.md"
      ? read("README.md").includes(`(${page})`)
      : read(join(dirname(page), "README.md")).includes(`(${basename(page)})`);
  expect(pages.filter((page) => !isListed(page))).toEqual([]);
});
