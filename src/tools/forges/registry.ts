import { unique } from "../../lib/base/text.ts";
import type { Forge } from "./forge.ts";
import { gitea } from "./gitea.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";

/** The first that matches is taken. GitHub stays last: other forges imitate its variables, and mirrors keep its folder. */
export const FORGES: readonly Forge[] = [gitlab, gitea, github];

export const FORGE_NAMES: readonly string[] = FORGES.map(({ name }) => name).sort();

/** A project's .gitattributes gets every forge's attribute, so it still works when the project moves or is mirrored. */
export const GENERATED_ATTRIBUTES: readonly string[] = unique(
  FORGES.flatMap(({ generatedAttribute }) => generatedAttribute ?? []).reverse(),
);

export function forgeNamed(name: string | undefined): Forge | undefined {
  return FORGES.find((forge) => forge.name === name);
}

/** Only the host counts: in `git@gitlab.com:github-team/app.git`, what follows the colon is a path. */
export function forgeOfRemote(url: string): Forge | undefined {
  const host = /^(?:[\w+]+:\/\/)?(?:[^/@]*@)?([^/:]*)/.exec(url)?.[1] ?? "";
  return /forgejo|(?:^|\.)codeberg\.org$/i.test(host) ? gitea : FORGES.find(({ name }) => host.includes(name));
}
