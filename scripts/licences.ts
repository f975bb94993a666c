import { existsSync, readdirSync, readFileSync } from "node:fs";
import { unique, unixText } from "../src/lib/base/text.ts";

/** Packages that a library's own build inlined, without the comment that `COPY_MARK` finds. */
const UNMARKED_COPIES: Record<string, string[]> = {
  "node_modules/@babel/parser": ["@babel/helper-string-parser", "@babel/helper-validator-identifier"],
  "node_modules/@clack/prompts": ["is-unicode-supported"],
};

/** The comment that esbuild and Rolldown put above each copied module. pnpm's folder has the version too. */
const COPY_MARK =
  /^\/\/(?:#region)? \S*?(?:\.pnpm\/@?[^@\s]+@([^_/\s]+)\S*)?node_modules\/((?:@[^/]+\/)?[^./][^/]*)\//gm;

const read = (path: string): string => unixText(readFileSync(path, "utf8"));

/** The packages inlined in a library's file. Each is a devDependency only so that its licence can be read. */
function packagesCopiedInto(file: string, root: string): string[] {
  return [...read(`${root}/${file}`).matchAll(COPY_MARK)].map(([, version, name]) => {
    const folder = `node_modules/${name}`;
    const manifest = `${root}/${folder}/package.json`;
    const installed = existsSync(manifest) && JSON.parse(read(manifest)).version;
    if (installed && installed === (version ?? installed)) return folder;
    const wanted = version ? `${name}@${version}` : name;
    throw new Error(
      `${file} holds a copy of ${wanted}, whose licence must ship with it. Run: npm install -DE ${wanted}`,
    );
  });
}

function licenceOf(folder: string, root: string): string {
  const place = `${root}/${folder}`;
  const { name, version, license, author } = JSON.parse(read(`${place}/package.json`));
  const files = readdirSync(place).filter((one) => /^(?:licen[cs]e|notice|copying)/i.test(one));
  let text = files.sort().map((file) => read(`${place}/${file}`).trim());
  if (!text.some(Boolean)) {
    if (license !== "MIT" || typeof author !== "string")
      throw new Error(`${name} has no licence text to ship with it.`);
    const terms = read(`${root}/LICENSE`).replace(/^[\s\S]*?(?=Permission is hereby)/, "");
    text = [`This package has no licence file. It names the MIT licence, and as its author ${author}.`, terms.trim()];
  }
  return `== ${name} ${version} (${license})\n\n${text.join("\n\n")}\n`;
}

/** The licence text of every package whose code is in a bundle's input files. */
export function licencesOf(inputs: readonly string[], root = "."): string {
  const folders = unique(inputs).flatMap((input) => {
    const [folder] = /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (!folder) return [];
    const unmarked = (UNMARKED_COPIES[folder] ?? []).map((name) => `node_modules/${name}`);
    return [folder, ...unmarked, ...packagesCopiedInto(input, root)];
  });
  return unique(folders)
    .sort()
    .map((folder) => licenceOf(folder, root))
    .join("\n");
}
