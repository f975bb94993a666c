import { join } from "node:path";
import { readText } from "../../../lib/system/read.ts";
import { ownRelease } from "./own-release.ts";
import { MANIFEST_NAME } from "./release-manifest.ts";

/** Tells two builds of one version apart: the checksum of the loader, which holds those of the archives. */
export function readOwnBuild(): string {
  return /^(\w+) {2}bin\/ledgerline$/m.exec(readText(join(ownRelease(), MANIFEST_NAME)) ?? "")?.[1] ?? "";
}
