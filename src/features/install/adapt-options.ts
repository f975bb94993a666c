import { projectPath } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { FormatOption } from "../../terminal/print.ts";
import type { AdaptChoices } from "./adapt.ts";
import type { Decision } from "./plan/three-way.ts";

/** The flags that `adapt` and `init` share. */
export interface AdaptOptions extends FormatOption {
  apply?: boolean;
  diff?: boolean;
  keep?: string[];
  take?: string[];
  to?: string;
  without?: string[];
  with?: string[];
  agents?: string[];
}

function decisionsOf(repository: Repository, { keep = [], take = [] }: AdaptOptions): Map<string, Decision> {
  const pathOf = (typed: string): string => projectPath(repository, typed);
  const both = keep.map(pathOf).find((path) => take.map(pathOf).includes(path));
  if (both !== undefined) throw usageError(`${both} is given to both --keep and --take.`);
  return new Map([
    ...keep.map((path) => [pathOf(path), "keep"] as const),
    ...take.map((path) => [pathOf(path), "take"] as const),
  ]);
}

function namesIn(list: string[] | undefined): string[] | undefined {
  if (list && list.length > 1 && list.includes("none"))
    throw usageError(`"${list.join()}" says none beside a name. Give one or the other.`);
  return list?.filter((name) => name !== "none");
}

export function choicesOf(repository: Repository, options: AdaptOptions): AdaptChoices {
  return {
    apply: Boolean(options.apply),
    decisions: decisionsOf(repository, options),
    agents: namesIn(options.agents),
    without: namesIn(options.without),
    with: options.with?.flatMap((names) => names.split(",")).map((name) => name.trim().replace(/\.md$/, "")),
  };
}

/** The choices that were typed, for a printed command that must repeat them. */
export function choiceFlags(options: AdaptOptions): string {
  const names = ["keep", "take", "without", "with", "agents"] as const;
  return names.flatMap((name) => (options[name] ?? []).map((value) => ` --${name} ${shellWord(value)}`)).join("");
}
