import { usageError } from "../../../lib/base/errors.ts";
import { didYouMean } from "../../../lib/base/spelling.ts";
import { matchesPath } from "../../../lib/formats/globs/glob.ts";
import { readYaml } from "../../../lib/formats/yaml/yaml.ts";
import { type Release, textIn } from "./release.ts";

const CATALOG = "templates/catalog.yml";

/** When a project gets something without asking: always, never, or where it has a file that one of the globs matches. */
type Condition = "always" | "on-request" | string[];

/** Something that a project may or may not get, under the name that --with takes. */
interface Offer {
  name: string;
  when: Condition;
}

export interface Catalog {
  rules: Offer[];
  team: Offer;
}

/** The CI jobs that write. A project on a forge gets them, unless `--without` names them. */
export const WRITER_JOBS: readonly string[] = ["index-job", "comment"];

/** The MCP server, registered with each wired agent. Clients ask before they start one, so "all" leaves it out. */
export const MCP = "mcp";

export function readCatalog(release: Release): Catalog {
  const reading = readYaml(textIn(release, CATALOG) ?? "");
  if (!reading.ok) throw usageError(`${CATALOG}:${reading.problem.line}: ${reading.problem.cause}`);
  const listed = reading.value.rules || [];
  // A staged 0.1.0, which an upgrade compares the project's rules with, has a plain list for its catalog.
  const isPlainList = typeof listed === "string" || Array.isArray(listed);
  const pairs = isPlainList ? [listed].flat().map((name) => [name, "always"] as const) : Object.entries(listed);
  const rules = pairs.map(([file, when]): Offer => {
    const name = String(file).replace(/\.md$/, "");
    if (!release.files.has(`templates/rules/${name}.md`))
      throw usageError(`${CATALOG} lists ${file}, and there is no templates/rules/${name}.md.`);
    if (when === "always" || when === "on-request") return { name, when };
    if (Array.isArray(when) && when.every((glob) => typeof glob === "string")) return { name, when };
    throw usageError(`${CATALOG} doesn't say when ${name} applies. Write always, on-request, or a list of globs.`);
  });
  return { rules, team: { name: "team", when: "on-request" } };
}

/** Each name that --with takes, and the offers that it stands for. */
function offersByName({ rules, team }: Catalog): Map<string, Offer[]> {
  return new Map([
    ...[...rules, team].map((offer): [string, Offer[]] => [offer.name, [offer]]),
    ...WRITER_JOBS.map((name): [string, Offer[]] => [name, [{ name, when: "on-request" }]]),
    [MCP, [{ name: MCP, when: "on-request" }]],
    ["all", [...rules, team]],
  ]);
}

export function requireKnownNames(catalog: Catalog, names: readonly string[]): void {
  const known = [...offersByName(catalog).keys()];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw usageError(
      `--with doesn't know "${unknown}". The choices are ${known.join(", ")}.${didYouMean(unknown, known)}`,
    );
}

/** The names of the offers that fit a project's files or were asked for. A name that this release lacks adds nothing. */
export function offersTaken(catalog: Catalog, asked: readonly string[], paths: readonly string[]): Set<string> {
  const byName = offersByName(catalog);
  const fits = ({ when }: Offer): boolean =>
    when === "always" || (when !== "on-request" && paths.some((path) => matchesPath(when, path)));
  const offers = [...[...byName.values()].flat().filter(fits), ...asked.flatMap((name) => byName.get(name) ?? [])];
  return new Set(offers.map(({ name }) => name));
}
