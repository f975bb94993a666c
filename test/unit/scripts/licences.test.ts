import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { licencesOf } from "../../../scripts/licences.ts";
import { filesInArchive } from "../../../src/features/install/package/release.ts";
import { writeFolder } from "../../../src/lib/system/write.ts";
import { expect, test } from "../../support/fixtures.ts";
import { CHECKOUT } from "../../support/repo.ts";

const lib = join(CHECKOUT, "dist/release/lib");
const packed = new Map(readdirSync(lib).flatMap((name) => [...filesInArchive(readFileSync(join(lib, name)))]));

test("the release has a licence for each library, also those that are built into another", () => {
  const parts = String(packed.get("LICENSE-LIBRARIES")).split(/^== /m).slice(1);
  const copied = ["ajv", "ajv-formats", "fast-uri", "content-type", "is-unicode-supported"];
  expect(parts.map((part) => part.split(" ")[0])).toEqual(expect.arrayContaining([...copied, "@bomb.sh/tab", "yaml"]));
  expect(parts.filter((part) => !/\bas is\b/i.test(part))).toEqual([]);
});

test("the site's script carries the notices of its own libraries, and no others", () => {
  const script = String(packed.get("site/site.js"));
  expect([...script.matchAll(/^\/\/ == (\S+)/gm)].map(([, name]) => name)).toEqual(["minisearch", "stemmer"]);
  expect(script).toContain("// Copyright 2022 Luca Ongaro");
});

const library = (name, fields, files) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", ...fields }),
  ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`node_modules/${name}/${path}`, text])),
});
const outer = (code) => library("outer", {}, { LICENSE: "Outer's terms", NOTICE: "Outer's notice", "a.js": code });
const INNER = library("@in/ner", {}, { "licence.md": "Inner's terms" });
const fromPnpm = (version) => `//#region ../node_modules/.pnpm/@in+ner@${version}_b@2.0.0/node_modules/@in/ner/a.js\n`;

test.for([
  ["a copy by Rolldown", { ...outer(fromPnpm("1.0.0")), ...INNER }, /Inner's terms.*Outer's terms.*Outer's notice/s],
  ["a copy by esbuild", { ...outer("// node_modules/@in/ner/a.js\n"), ...INNER }, /Inner's terms/],
  ["a copy of another version", { ...outer(fromPnpm("2.0.0")), ...INNER }, /^Error.*install -DE @in\/ner@2\.0\.0$/],
  ["a copy that is not installed", outer(fromPnpm("1.0.0")), /^Error.*install -DE @in\/ner@1\.0\.0$/],
  ["an empty text", library("outer", { license: "ISC" }, { LICENSE: "\n", "a.js": "" }), /^Error.*no licence text/],
])("the build and %s", ([, files, outcome], { folder }) => {
  const root = join(folder, "checkout");
  writeFolder(root, new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])), () => false);
  let result: string;
  try {
    result = licencesOf(["src/main.ts", "node_modules/outer/a.js"], root);
  } catch (error) {
    result = String(error);
  }
  expect(result).toMatch(outcome);
});
