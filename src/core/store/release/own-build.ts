import { join } from "node:path";
import { readText } from "../../../lib/system/read.ts";
import { ownRelease } from "./own-release.ts";
import { MANIFEST_NAME } from "./release-manifest.ts";

/** Identifies this build among builds of one version: the checksum of the loader, which embeds the archives' own. */
export function readOwnBuild(): string {
  return /^(\w+) {2}bin\/ledgerline$/m.exec(readText(join(ownRelease(), MANIFEST_NAME)) ?? "")?.[1] ?? "";
}
