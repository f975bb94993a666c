import { inAnyCase } from "../../lib/formats/globs/glob.ts";
import { HOME_PATH } from "../model/config/paths.ts";
import type { Policy } from "../model/config/schema.ts";
import { idOfPath } from "../model/ledger/id.ts";
import { AGENTS_DIR } from "../model/rules/locations.ts";
import type { Change } from "./change.ts";
import type { Check, Found } from "./check.ts";

/*
 * Git and the other checks compare names byte for byte. Where a file system ignores case, a checkout writes
 * `Kernel/invariants.md` over the kernel, and `.Agents/rules/a.md` among the rules.
 */

interface PathCaseFault {
  code: "path-case";
  /** The protected file or folder that the path collides with. */
  place: string;
}

function placesOf({ kernel, ledger }: Policy): string[] {
  return [HOME_PATH, AGENTS_DIR, ...kernel.files, ledger.dir];
}

function isIn(place: string, path: string): boolean {
  return `${path}/`.startsWith(`${place}/`);
}

function run({ files, policy }: Change): Found<PathCaseFault>[] {
  const places = placesOf(policy);
  const deleted = new Set(files.filter(({ act }) => act === "delete").map(({ path }) => path.toLowerCase()));
  return files.flatMap(({ path, act }) => {
    const folded = path.toLowerCase();
    // A rename that changes only the case leaves one file, and the other checks judge it as a move.
    if (act !== "add" || deleted.has(folded) || places.some((place) => isIn(place, path))) return [];
    const place = places.find((one) => isIn(one.toLowerCase(), folded));
    // A project may keep its own code in a folder such as Ledger/.
    if (!place || (place === policy.ledger.dir && !idOfPath(path.slice(place.length + 1)))) return [];
    return [{ code: "path-case", severity: "error", path, place }];
  });
}

export const pathCase: Check<PathCaseFault> = {
  watches: { paths: (policy) => placesOf(policy).map((place) => `/${inAnyCase(place)}`) },
  // An audit would have to compare whole trees at each step.
  skipsHistory: true,
  run,
  codes: {
    "path-case": {
      about: "file",
      words: ({ path = "", place }, context) => ({
        message: `This differs from ${place} only in case. On macOS and Windows it would be checked out there, unchecked.`,
        advice: `Spell it as ${place} does, or give it another name.`,
        repair: {
          commands: [`git rm -q --cached -- ${context.path(path)}`],
          paths: [path],
          subject: "remove a file whose name differs only in case",
        },
      }),
    },
  },
};
