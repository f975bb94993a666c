import { join, posix } from "node:path";
import { branchChoices } from "../../../core/model/config/loosenings.ts";
import { HOME_PATH } from "../../../core/model/config/paths.ts";
import { CONFIG_PATH, DEFAULT_POLICY } from "../../../core/model/config/policy.ts";
import { readConfig } from "../../../core/model/config/read-config.ts";
import type { Policy } from "../../../core/model/config/schema.ts";
import { invalidConfig } from "../../../core/store/load-config.ts";
import { type Applied, type PARTS, readApplied } from "../../../core/store/release/applied.ts";
import { usageError } from "../../../lib/base/errors.ts";
import { valueOr } from "../../../lib/base/result.ts";
import { unique } from "../../../lib/base/text.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readProjectText, readStat } from "../../../lib/system/read.ts";
import { AGENT_NAMES } from "../../../tools/clients/registry.ts";
import { FORGES, forgeNamed } from "../../../tools/forges/registry.ts";
import { MCP, readCatalog, requireKnownNames, WRITER_JOBS } from "../package/catalog.ts";
import type { Release } from "../package/release.ts";
import { type Choices, shippedFiles } from "../package/shipped.ts";
import { detectProject, type Survey } from "./detect-project.ts";
import { readProjectFiles } from "./forge-inputs.ts";
import { pathsInTrueCase } from "./true-case.ts";

interface InstallRequest {
  /** The release to apply, or undefined to uninstall. */
  release: Release | undefined;
  without?: string[];
  with?: string[];
  agents?: string[];
}

/** A project's current state, and the release and choices to apply to it. */
export interface Installation {
  repository: Repository;
  survey: Survey;
  applied: Applied | undefined;
  release: Release | undefined;
  choices: Choices;
  /** The names given to --with in this run, as opposed to earlier ones. */
  asked: string[];
  policy: Policy;
  wants: (part: (typeof PARTS)[number]) => boolean;
}

export function flowList(items: readonly string[]): string {
  return items.map((item) => (/^[A-Za-z][\w/.-]*$/.test(item) ? item : JSON.stringify(item))).join(", ");
}

/** Every forge's values are recorded, whichever is in use, so that applied.json has the same keys everywhere. */
function readJobValues(root: string): Record<string, string> {
  const project = readProjectFiles(root);
  return Object.fromEntries(FORGES.flatMap(({ job }) => Object.entries(job.values?.(project) ?? {})));
}

const DEFAULT_PATHS = { ledger: "ledger", kernel: "kernel/invariants.md", rfcs: "rfcs" };

/** Template values for the kernel's paths. All of a kernel/ folder is covered, but elsewhere just the kernel's file. */
function kernelValues({ kernel }: Policy): Record<string, string> {
  const files = kernel.files.map((file) => (/^kernel\//i.test(file) ? `${posix.dirname(file)}/**` : file));
  const governed = unique([...files, `${kernel.rfcs}/**`, `${HOME_PATH}/**`]);
  return {
    kernel: kernel.files[0] ?? DEFAULT_PATHS.kernel,
    governed: governed.map((glob) => JSON.stringify(glob)).join(", "),
  };
}

export async function loadInstallation(repository: Repository, request: InstallRequest): Promise<Installation> {
  const { root } = repository;
  const { release } = request;
  const applied = readApplied(root);
  const survey = await detectProject(repository);
  const found = {
    branch: flowList([survey.defaultBranch]),
    style: survey.mergeStyle,
    bots: flowList(survey.bots),
    // The key is written only where it is needed, since an older release, as on a server, refuses it.
    subjects:
      survey.releaseSubjects.length > 0
        ? `exemptSubjects: [${flowList(survey.releaseSubjects)}]`
        : '# exemptSubjects: ["^Release "]',
    // A forge runs no merge driver, so two pull requests that each rebuild the index would conflict.
    index: survey.forge ? "protected" : "always",
    ...(await pathsInTrueCase(repository, DEFAULT_PATHS)),
  };
  const firstConfig =
    release && shippedFiles(release, { without: [], agents: [], values: found }, DEFAULT_POLICY).get(CONFIG_PATH)?.text;
  const config = readConfig(readProjectText(root, CONFIG_PATH) ?? firstConfig ?? "");
  // Uninstalling must work even with a broken config.
  if (!config.ok && release) throw invalidConfig(config.problem);
  const policy = valueOr(config) ?? DEFAULT_POLICY;
  const forge = survey.forge ?? applied?.values.forge ?? "";
  const job = forgeNamed(forge)?.layout?.jobPath((path) => readStat(join(root, path)) !== undefined);
  const values = {
    ...found,
    ...applied?.values,
    forge,
    ...(job && { job }),
    branches: flowList(branchChoices(policy)),
    ...readJobValues(root),
    ...kernelValues(policy),
  };
  const asked = request.with ?? [];
  const both = request.without?.find((name) => WRITER_JOBS.includes(name) && asked.includes(name));
  if (both) throw usageError(`${both} is given to both --with and --without.`);
  // A list replaces the earlier one, but only --with or "--without none" brings back a job that writes.
  const declined = request.without?.length ? (applied?.without ?? []).filter((name) => WRITER_JOBS.includes(name)) : [];
  const without = unique([...(request.without ?? applied?.without ?? []), ...declined]).filter(
    (name) => !(WRITER_JOBS.includes(name) && asked.includes(name)),
  );
  if (release) requireKnownNames(readCatalog(release), asked);
  const withoutAllBut = (wanted: string): string => without.filter((part) => part !== wanted).join() || "none";
  const ofRules = asked.filter((name) => !WRITER_JOBS.includes(name) && name !== MCP);
  if (ofRules.length > 0 && without.includes("rules"))
    throw usageError(
      `--with ${ofRules.join()} adds to the rules, which are left out. To have them, give --without ${withoutAllBut("rules")}.`,
    );
  const [writer] = asked.filter((name) => WRITER_JOBS.includes(name));
  if (writer && !forge)
    throw usageError(`--with ${writer} adds a job for a forge, and neither the remote nor any file here names one.`);
  if (writer && without.includes("ci"))
    throw usageError(
      `--with ${writer} adds to the CI, which is left out. To have it, give --without ${withoutAllBut("ci")}.`,
    );
  const extras = unique([...(applied?.with ?? []), ...asked])
    .filter((name) => !WRITER_JOBS.includes(name))
    .sort();
  const agentsAreChosen = (request.agents ? !request.agents.includes("auto") : applied?.agentsAreChosen) || undefined;
  const named = [...(request.agents ?? applied?.agents ?? []), ...(agentsAreChosen ? [] : survey.agents)];
  if (release && asked.includes(MCP) && (named.length === 0 || without.includes("agents")))
    throw usageError(
      `--with ${MCP} registers a server with each coding agent that is wired, and none is. Name one, as in: --agents claude${without.includes("agents") ? ` --without ${withoutAllBut("agents")}` : ""}`,
    );
  const choices = {
    without,
    with: extras.length > 0 ? extras : undefined,
    agents: AGENT_NAMES.filter((name) => named.includes(name)),
    agentsAreChosen,
    values,
  };
  return {
    repository,
    survey,
    applied,
    release,
    choices,
    asked,
    policy,
    wants: (part) => release !== undefined && !without.includes(part),
  };
}
