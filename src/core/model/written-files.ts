import type { Policy } from "./config/schema.ts";
import { rfcNumberOfName } from "./kernel/rfc.ts";
import { isEntryPlace } from "./ledger/id.ts";
import { placeInPack } from "./packs/names.ts";
import { locationOf } from "./rules/locations.ts";

export function isRfcPath({ kernel }: Policy, path: string): boolean {
  return path.startsWith(`${kernel.rfcs}/`) && rfcNumberOfName(path.slice(kernel.rfcs.length + 1)) !== undefined;
}

/** An entry, an RFC or a document for agents: the files into which our commands write a user's words. Never a pack's. */
export function isWrittenFile(policy: Policy, path: string): boolean {
  const ledger = `${policy.ledger.dir}/`;
  return (
    (locationOf(path) !== undefined && !placeInPack(path)) ||
    isRfcPath(policy, path) ||
    (path.startsWith(ledger) && isEntryPlace(path.slice(ledger.length)))
  );
}
