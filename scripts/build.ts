import { readdirSync, readFileSync } from "node:fs";
import * as z from "zod/mini";
import { configSchema } from "../src/config/schema.ts";
import { listFiles } from "../src/files/read.ts";
import { remove, writeFolder } from "../src/files/write.ts";
import { MANIFEST_NAME } from "../src/release/layout.ts";
import { isExecutable, manifestOf } from "../src/release/release.ts";
import { unixText } from "../src/text/plain.ts";
import { VERSION } from "../src/text/version.ts";
import { bundle } from "./bundle.ts";

const OUTPUT = "dist/release";

/** A checkout with CRLF line ends builds the same bytes. */
function sourceFile(path: string): Buffer {
  const bytes = readFileSync(path);
  return bytes.includes(0) ? bytes : Buffer.from(unixText(bytes.toString()));
}

function licenceOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder)
    .sort()
    .find((one) => /^licen[cs]e/i.test(one));
  return `== ${name} ${version} (${license})\n\n${file ? sourceFile(`${folder}/${file}`).toString().trim() : ""}\n`;
}

const { files, packages } = await bundle(VERSION);
const copied = ["hooks", "templates"].flatMap((folder) => listFiles(folder).map((path) => `${folder}/${path}`));
for (const path of [
  ...copied.filter((one) => !/\/\.DS_Store$|~$/.test(one)),
  "ADAPT.md",
  "RELEASE-NOTES.md",
  "LICENSE",
])
  files.set(path, sourceFile(path));
const generated = {
  VERSION: `${VERSION}\n`,
  // Inside a project of type "module", Node would otherwise take the bundle for one too. Prettier
  // takes its options from the nearest package.json, and with these it leaves a release alone.
  "package.json": `${JSON.stringify({ private: true, type: "commonjs", prettier: { requirePragma: true } }, undefined, 2)}\n`,
  "config.schema.json": `${JSON.stringify(z.toJSONSchema(configSchema, { target: "draft-7" }), undefined, 2)}\n`,
  "LICENSE-LIBRARIES": packages.map(licenceOf).join("\n"),
};
for (const [path, text] of Object.entries(generated)) files.set(path, Buffer.from(text));
files.set(MANIFEST_NAME, Buffer.from(manifestOf(files)));
remove(OUTPUT);
writeFolder(OUTPUT, files, isExecutable);
