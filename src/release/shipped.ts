import { CONFIG_PATH, type Policy } from "../config/policy.ts";
import type { Applied } from "./applied.ts";
import { filledIn } from "./layout.ts";
import { type Release, textIn } from "./release.ts";

export interface Shipped {
  text: string;
  /** An owner's file is written once. A release's file follows upgrades, with local edits merged. */
  whose: "owner" | "release";
}

export type Choices = Pick<Applied, "without" | "agents" | "values">;

/** The files that a release puts in a project, by path. */
export function shippedFiles(release: Release, { values }: Choices, policy: Policy): Map<string, Shipped> {
  const files = new Map<string, Shipped>();
  const ship = (template: string, path: string | undefined, whose: Shipped["whose"]): void => {
    const text = textIn(release, `templates/${template}`);
    if (text !== undefined && path !== undefined) files.set(path, { text: filledIn(text, values), whose });
  };
  ship("config.yml", CONFIG_PATH, "owner");
  ship("invariants.md", policy.kernel.files[0], "owner");
  return files;
}
