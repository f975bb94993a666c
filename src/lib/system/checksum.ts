import { createHash } from "node:crypto";

/** SHA-256, in hex. Loading node:crypto costs milliseconds, so small things that are only compared use `fingerprint`. */
export function checksum(...parts: (string | NodeJS.ArrayBufferView)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}
