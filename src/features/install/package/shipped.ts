import { CONFIG_PATH } from "../../../core/model/config/policy.ts";
import type { Policy } from "../../../core/model/config/schema.ts";
import type { Applied } from "../../../core/store/release/applied.ts";
import { filledDocument } from "../../../lib/formats/template.ts";
import type { Forge } from "../../../tools/forges/forge.ts";
import { writerJobPath } from "../../../tools/forges/gate-files.ts";
import { forgeNamed } from "../../../tools/forges/registry.ts";
import { readCatalog } from "./catalog.ts";
import { type Release, textIn } from "./release.ts";

export interface Shipped {
  text: string;
  /** An owner's file is written once. A release's file follows upgrades, with local edits merged. */
  whose: "owner" | "release";
  /** The catalog's name for the optional part that the file belongs to. Undefined if every project gets it. */
  offer?: string;
}

export type Choices = Pick<Applied, "without" | "with" | "agents" | "agentsAreChosen" | "values">;

export function jobPathOf({ job, layout }: Forge, values: Choices["values"]): string {
  return (layout && values.job) ?? job.path;
}

/** All the files that a release can put in a project, by path. */
export function shippedFiles(release: Release, { values, without }: Choices, policy: Policy): Map<string, Shipped> {
  const files = new Map<string, Shipped>();
  const ship = (template: string, path: string | undefined, whose: Shipped["whose"], offer?: string): void => {
    const text = textIn(release, `templates/${template}`);
    if (text !== undefined && path !== undefined) files.set(path, { text: filledDocument(text, values), whose, offer });
  };
  ship("config.yml", CONFIG_PATH, "owner");
  ship("invariants.md", policy.kernel.files[0], "owner");
  const templatesIn = (folder: string): string[] =>
    [...release.files.keys()]
      .filter((path) => path.startsWith(`templates/${folder}/`))
      .map((path) => path.slice("templates/".length));
  if (!without.includes("rules")) {
    const { rules, team } = readCatalog(release);
    for (const { name } of rules) ship(`rules/${name}.md`, `.agents/rules/${name}.md`, "release", name);
    for (const template of templatesIn("skills")) ship(template, `.agents/${template}`, "release");
    ship("orchestrator.md", ".agents/orchestrator.md", "owner", team.name);
    for (const template of ["roles", "trackers"].flatMap(templatesIn))
      ship(template, `.agents/${template}`, "release", team.name);
  }
  const forge = forgeNamed(values.forge);
  if (forge && !without.includes("ci")) {
    const jobPath = jobPathOf(forge, values);
    ship(forge.job.template, jobPath, "release");
    for (const [name, template] of Object.entries(forge.job.writers))
      if (!without.includes(name)) ship(template, writerJobPath(jobPath, name), "release", name);
    for (const [template, path] of Object.entries(forge.layout?.files ?? {})) ship(template, path, "owner");
  }
  return files;
}
