import { CONFIG_PATH, type Policy } from "../config/policy.ts";
import { wrongCall } from "../text/failure.ts";
import { readYaml } from "../text/yaml.ts";
import type { Applied } from "./applied.ts";
import { filledIn } from "./layout.ts";
import { type Release, textIn } from "./release.ts";

export interface Shipped {
  text: string;
  /** An owner's file is written once. A release's file follows upgrades, with local edits merged. */
  whose: "owner" | "release";
}

export const GITLAB_JOB_PATH = ".gitlab/ledgerline.gitlab-ci.yml";

export type Choices = Pick<Applied, "without" | "agents" | "agentsAreChosen" | "values">;

function catalogOf(release: Release): string[] {
  const catalog = readYaml(textIn(release, "templates/catalog.yml") ?? "");
  if (!catalog.ok) throw wrongCall(`templates/catalog.yml:${catalog.problem.line}: ${catalog.problem.cause}`);
  return [catalog.value.rules || []].flat().map((name) => {
    const template = `rules/${String(name).replace(/\.md$/, "")}.md`;
    if (!release.files.has(`templates/${template}`))
      throw wrongCall(`templates/catalog.yml lists ${name}, and there is no templates/${template}.`);
    return template;
  });
}

/** The files that a release puts in a project, by path. */
export function shippedFiles(release: Release, { values, without }: Choices, policy: Policy): Map<string, Shipped> {
  const files = new Map<string, Shipped>();
  const ship = (template: string, path: string | undefined, whose: Shipped["whose"]): void => {
    const text = textIn(release, `templates/${template}`);
    if (text !== undefined && path !== undefined) files.set(path, { text: filledIn(text, values), whose });
  };
  ship("config.yml", CONFIG_PATH, "owner");
  ship("invariants.md", policy.kernel.files[0], "owner");
  const templatesIn = (folder: string): string[] =>
    [...release.files.keys()]
      .filter((path) => path.startsWith(`templates/${folder}/`))
      .map((path) => path.slice("templates/".length));
  if (!without.includes("rules")) {
    ship("orchestrator.md", ".agents/orchestrator.md", "owner");
    for (const template of [...catalogOf(release), ...templatesIn("roles"), ...templatesIn("skills")])
      ship(template, `.agents/${template}`, "release");
  }
  if (!without.includes("ci") && values.forge === "github")
    ship("github/workflow.yml", ".github/workflows/ledgerline.yml", "release");
  if (!without.includes("ci") && values.forge === "gitlab") ship("gitlab/job.yml", GITLAB_JOB_PATH, "release");
  return files;
}
