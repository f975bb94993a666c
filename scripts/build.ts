import { readFileSync } from "node:fs";
import { format } from "prettier";
import * as z from "zod/mini";
import { configSchema } from "../src/core/model/config/schema.ts";
import { MANIFEST_NAME, manifestOf } from "../src/core/store/release/release-manifest.ts";
import { isExecutable } from "../src/features/install/package/release.ts";
import { unixText } from "../src/lib/base/text.ts";
import { VERSION } from "../src/lib/base/version.ts";
import { listFiles } from "../src/lib/system/read.ts";
import { remove, writeFolder } from "../src/lib/system/write.ts";
import { packArchives } from "./archives.ts";
import { bundle, bundleLibrary, bundleLoader } from "./bundle.ts";

const OUTPUT = "dist/release";
/** Only the npm package has the library. A project's staged release has no use for it. */
const LIBRARY = "dist/library";

/** Reads a file with LF line ends, so that a CRLF checkout builds the same bytes. */
function sourceFile(path: string): Buffer {
  const bytes = readFileSync(path);
  return bytes.includes(0) ? bytes : Buffer.from(unixText(bytes.toString()));
}

const [packed, library] = await Promise.all([bundle(VERSION), bundleLibrary(VERSION)]);
const templates = listFiles("templates").filter((path) => !/(?:^|\/)\.DS_Store$|~$/.test(path));
for (const path of [...templates.map((one) => `templates/${one}`), "RELEASE-NOTES.md", "LICENSE"])
  packed.set(path, sourceFile(path));
// The schema is formatted because an install writes it into the project, where the project's Prettier checks it.
const schema = JSON.stringify(z.toJSONSchema(configSchema, { target: "draft-7" }), undefined, 2);
packed.set("config.schema.json", Buffer.from(await format(schema, { parser: "json" })));

// Without "commonjs", Node would run the loader as ESM inside a "type": "module" project. Prettier reads its options
// from the nearest package.json, and formats JSON even without a pragma, so the rest overrule an .editorconfig.
// The keys are in the order that sort-package-json, and so its Prettier plugin, gives them.
const packageJson = {
  private: true,
  type: "commonjs",
  prettier: { endOfLine: "lf", requirePragma: true, tabWidth: 2, useTabs: false },
};
const texts = {
  VERSION: `${VERSION}\n`,
  "package.json": `${JSON.stringify(packageJson, undefined, 2)}\n`,
  "ADAPT.md": `<!-- markdownlint-disable -->\n\n<!-- prettier-ignore-start -->\n\n${sourceFile("ADAPT.md")}\n<!-- prettier-ignore-end -->\n`,
};
const archives = packArchives(packed);
const stored = new Map([
  ...archives,
  ...Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)] as const),
  ["hooks/launch.sh", sourceFile("hooks/launch.sh")],
  ["bin/ledgerline", await bundleLoader(VERSION, archives)],
]);
stored.set(MANIFEST_NAME, Buffer.from(manifestOf(stored)));
remove(LIBRARY);
writeFolder(LIBRARY, library, () => false);
remove(OUTPUT);
writeFolder(OUTPUT, stored, isExecutable);
