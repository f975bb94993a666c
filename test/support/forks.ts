import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, Repo } from "./repo.ts";

const SOURCES =
  "src hooks templates scripts install.sh VERSION RELEASE-NOTES.md ADAPT.md README.md LICENSE package.json package-lock.json tsconfig.json .gitignore";

/** A copy of this checkout, as a team would fork it. It borrows the installed packages. */
export function forkOf(folder, { withPackages = true } = {}) {
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  for (const name of SOURCES.split(" "))
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true, preserveTimestamps: true });
  if (withPackages) symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"));
  return new Repo(folder);
}

export function release(fork, version, files = {}) {
  return fork.write({
    VERSION: `${version}\n`,
    "RELEASE-NOTES.md": (notes) => notes.replace("\n## ", `\n## ${version}\n\nNews of ${version}.\n\n## `),
    ...files,
  });
}

/** Every file of the project, git's hooks and git's config, with its bytes and its execute bit. */
export function snapshot(repo) {
  const listing = "find . -name .git -prune -o ! -type d -print; find .git/hooks* .git/config ! -type d";
  return repo.sh(
    `{ ${listing}; } | LC_ALL=C sort >../files; tr '\\n' '\\0' <../files | xargs -0 stat -c '%A %N'; tr '\\n' '\\0' <../files | xargs -0 cksum`,
  );
}
