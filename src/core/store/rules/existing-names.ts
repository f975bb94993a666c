import { partsOfGlob } from "../../../lib/formats/globs/glob-list.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { inProject } from "../../model/rules/locations.ts";
import type { Snapshot } from "../snapshot.ts";

const AMBIGUOUS = /[\s,;[]/;

function globsOf({ paths, guards }: AgentDocument): string[] {
  return [...paths, ...guards.flatMap((guard) => guard.in ?? [])];
}

/** The leading path segments of a glob, up to the first that has `*`, `?` or `{`. */
function namesBeforeWildcard(glob: string): string {
  return /^!?(?:\.?\/)?((?:[^*?{/]+(?:\/|$))*)/.exec(glob)?.[1]?.replace(/\/$/, "") ?? "";
}

async function readAsMeant(snapshot: Snapshot, rule: AgentDocument): Promise<AgentDocument> {
  const exists = async (name: string): Promise<boolean> => {
    const path = inProject(rule.project, name);
    if (name === "" || (await snapshot.findFile(path))) return true;
    const folder = await snapshot.listFolder(path);
    return folder.stamp !== undefined || (await folder.files()).length > 0;
  };
  const split = new Map<string, string[]>();
  const literalGlobs = new Map<string, string>();
  for (const glob of globsOf(rule).filter((one) => AMBIGUOUS.test(one))) {
    const name = namesBeforeWildcard(glob);
    const parts = partsOfGlob(glob);
    if (AMBIGUOUS.test(name) && (await exists(name))) {
      if (name.includes("["))
        literalGlobs.set(
          glob,
          glob.replace(name, () => name.replace(/[[\]]/g, "\\$&")),
        );
    } else if (parts.length > 1 && !parts.slice(0, -1).some((part) => /[*?]/.test(part))) {
      // "src lib" is two paths where both are there. "docs/My *.md" is one, since there is no "docs/My".
      if ((await Promise.all(parts.map(namesBeforeWildcard).map(exists))).every(Boolean)) split.set(glob, parts);
    }
  }
  const meant = (globs: string[]): string[] => globs.flatMap((glob) => split.get(glob) ?? glob);
  return {
    ...rule,
    paths: meant(rule.paths),
    guards: rule.guards.map((guard) => (guard.in ? { ...guard, in: meant(guard.in) } : guard)),
    literalGlobs: literalGlobs.size > 0 ? literalGlobs : undefined,
    splitGlobs: split.size > 0 ? [...split.keys()] : undefined,
  };
}

/** Resolves ambiguous globs against the files: is `app/[id]` a folder, and is `src lib` one path or two? */
export async function withExistingNames(snapshot: Snapshot, rules: AgentDocument[]): Promise<AgentDocument[]> {
  const isAmbiguous = (rule: AgentDocument): boolean => globsOf(rule).some((glob) => AMBIGUOUS.test(glob));
  if (!rules.some(isAmbiguous)) return rules;
  return Promise.all(rules.map((rule) => (isAmbiguous(rule) ? readAsMeant(snapshot, rule) : rule)));
}
