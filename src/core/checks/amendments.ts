import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { sameDocument, sameProse } from "../../lib/formats/equivalence/documents.ts";
import { loosenings } from "../model/config/loosenings.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import { FRONT_MATTER, isInvariant, type Kernel, readKernel } from "../model/kernel/kernel.ts";
import type { Change, KernelFileChange } from "./change.ts";
import { isChanged, mapSides } from "./sides.ts";

/** A change to one kernel file beyond formatting, or a config change that loosens its protection. */
export interface Amendment {
  act: string;
  path: string;
  line: number;
  invariants: string[];
  /** The file whose major version must be raised, if any. */
  needsMajor: KernelFileChange | undefined;
  undoFrom: { commit: string; path: string } | undefined;
}

type GuardedFiles = Pick<Change, "policy" | "config" | "kernel">;

function changedSections(file: KernelFileChange): string[] {
  const kernels = mapSides(file.text, (text): Kernel | undefined =>
    text === undefined ? undefined : readKernel(text),
  );
  const keys = unique([kernels.result, kernels.target].flatMap((kernel) => [...(kernel?.sections.keys() ?? [])]));
  const changed = keys.filter((key) =>
    isChanged(
      mapSides(kernels, (kernel) => kernel?.sections.get(key)?.text),
      (a, b) => a === b || (a !== undefined && b !== undefined && key !== FRONT_MATTER && sameProse(a, b)),
    ),
  );
  if (changed.length > 0) return changed;
  const shared = (kernel: Kernel | undefined): string =>
    [...(kernel?.sections.keys() ?? [])]
      .filter((key) => kernels.result?.sections.has(key) && kernels.target?.sections.has(key))
      .join();
  return isChanged(mapSides(kernels, shared), Object.is) ? ["(order)"] : [];
}

function amendmentOf(file: KernelFileChange): Amendment[] {
  const { path, resultPath, text, lastValidVersion } = file;
  const isMoved = path !== resultPath && text.result !== undefined;
  if (!isMoved && text.result !== undefined && lastValidVersion && sameDocument(text.result, lastValidVersion.value))
    return [];
  const sections = changedSections(file);
  if (sections.length === 0 && !isMoved) return [];
  const invariants = sections.filter(isInvariant);
  const undoFrom = lastValidVersion && { commit: lastValidVersion.commit, path };
  if (text.result === undefined) {
    return [{ act: `deletes ${path}`, path, line: 1, invariants, needsMajor: undefined, undoFrom }];
  }
  const edit = invariants.length > 0 ? `changes ${invariants.join(", ")}` : `changes ${path}`;
  const line = readKernel(text.result).sections.get(invariants[0] ?? sections[0] ?? "")?.line ?? 1;
  return [{ act: isMoved ? `moves ${path}` : edit, path: resultPath, line, invariants, needsMajor: file, undoFrom }];
}

function guardAmendments({ config, policy }: GuardedFiles): Amendment[] {
  const result = config?.sides.result;
  if (!config || config.isAdoption || result?.ok === false) return [];
  const loosened = mapSides(config.sides, (side) => (side?.ok === false ? [] : loosenings(policy, valueOr(side))));
  const undoFrom = config.policyCommit === undefined ? undefined : { commit: config.policyCommit, path: CONFIG_PATH };
  return loosened.result
    .filter((act) =>
      isChanged(
        mapSides({ ...loosened, target: [] }, (acts) => acts.includes(act)),
        Object.is,
      ),
    )
    .map((act) => ({ act, path: CONFIG_PATH, line: 1, invariants: [], needsMajor: undefined, undoFrom }));
}

export function amendmentsOf(change: GuardedFiles): Amendment[] {
  return [...change.kernel.flatMap(amendmentOf), ...guardAmendments(change)];
}
