import { byText, unique } from "../../../lib/base/text.ts";
import { checksum } from "../../../lib/system/checksum.ts";

export const MANIFEST_NAME = "SHA256SUMS";

/** Whether Finder or Explorer left this file. Such files don't count as damage to a release. */
export function isOsMetadataFile(path: string): boolean {
  return /(?:^|\/)(?:\.DS_Store|Thumbs\.db)$/.test(path);
}

/** A release's manifest, in the format of `sha256sum`, so that anyone can check it without running the release. */
export function manifestOf(files: ReadonlyMap<string, Buffer>): string {
  const paths = [...files.keys()].filter((path) => path !== MANIFEST_NAME).sort(byText);
  return paths.map((path) => `${checksum(files.get(path) ?? "")}  ${path}\n`).join("");
}

/** The files that differ from the manifest, are missing, or don't belong. */
export function releaseDamageIn({ stored }: { stored: ReadonlyMap<string, Buffer> }): string[] {
  const listed = stored.get(MANIFEST_NAME)?.toString();
  if (listed === undefined) return [MANIFEST_NAME];
  const [promised, found] = [new Set(listed.split("\n")), new Set(manifestOf(stored).split("\n"))];
  const lines = [...promised, ...found].filter((line) => promised.has(line) !== found.has(line));
  return unique(lines.map((line) => line.slice(66).trim()));
}
