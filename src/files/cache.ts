import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../text/version.ts";
import { writeFile } from "./write.ts";

const SEAL_LENGTH = 40;

/** Covers the release too, since another release may read the same files differently. */
function sealOf(name: string, json: Buffer): string {
  return createHash("sha1").update(`${VERSION} ${name} `).update(json).digest("hex");
}

/** A cache that is missing, damaged or from another release reads as undefined. */
export function readCache<T>(folder: string, name: string): T | undefined {
  try {
    const bytes = readFileSync(join(folder, "cache", name));
    const json = bytes.subarray(SEAL_LENGTH);
    return bytes.toString("latin1", 0, SEAL_LENGTH) === sealOf(name, json) ? JSON.parse(json.toString()) : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(folder: string, name: string, value: unknown): void {
  const json = Buffer.from(JSON.stringify(value));
  try {
    writeFile(join(folder, "cache", name), Buffer.concat([Buffer.from(sealOf(name, json)), json]));
  } catch {
    // A cache only saves time, so a read-only or full disk costs no verdict.
  }
}
