import { join } from "node:path";
import { LAUNCHER_PATH, RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { CONFIG_PATH } from "../../../core/model/config/policy.ts";
import { isDerived } from "../../../core/model/derived-table.ts";
import { rulesDir, triggerIndexPath } from "../../../core/model/rules/locations.ts";
import { readWorkingText } from "../../../lib/system/file-version.ts";
import { listFilesUnder, readStat } from "../../../lib/system/read.ts";
import { FOREIGN_FOLDERS, foreignPlaceOf } from "../../../tools/clients/files/foreign-rules.ts";
import { wiredAgents } from "../../../tools/clients/files/plan-agent-files.ts";
import { isDriftedCopy, ruleEssence } from "../../../tools/clients/files/same-rule-text.ts";
import { findObstacles } from "../doctor/obstacles.ts";
import { findManagerObstacles } from "../hook-managers/plan-hooks.ts";
import { agentAdvice, findAgentObstacles } from "./agent-files.ts";
import type { Installation } from "./installation.ts";

/** Points to rules that are kept for other tools, and have not been imported. */
function findImportAdvice(root: string): string[] {
  const table = triggerIndexPath("");
  const textOf = (path: string): string => readWorkingText(join(root, path)) ?? "";
  let ours: Set<string> | undefined;
  const waiting = FOREIGN_FOLDERS.filter((folder) =>
    listFilesUnder(root, folder).some((path) => {
      const place = foreignPlaceOf(path);
      if (!place) return false;
      ours ??= new Set(listFilesUnder(root, rulesDir("")).map(textOf).map(ruleEssence));
      return (
        !ours.has(ruleEssence(textOf(path))) &&
        !isDriftedCopy(textOf(path), textOf(`${rulesDir("")}/${place.name}.md`)) &&
        !readStat(join(root, `${rulesDir("")}/${place.name}-${place.tool}.md`))
      );
    }),
  );
  const tableText = readWorkingText(join(root, table));
  if (tableText !== undefined && !isDerived(tableText)) waiting.unshift(table);
  return waiting.length === 0
    ? []
    : [`There are rules in ${waiting.join(", ")}. See what would come in: ${LAUNCHER_PATH} import . --dry-run`];
}

/** Printed once for each release. This is only advice, since we never change an existing config. */
function indexAdvice({ survey, policy, applied, release }: Installation): string[] {
  if (!survey.forge || applied?.version === release?.version) return [];
  if (policy.ledger.index === "always")
    return [`Two pull requests that each add an entry will conflict, unless ${CONFIG_PATH} says "index: protected".`];
  return [];
}

export async function findAdvice(installation: Installation): Promise<string[]> {
  const { repository, survey, policy, applied, choices } = installation;
  const agents = wiredAgents(choices);
  const formatters = survey.formatters.filter((name) => name !== "prettier");
  return [
    ...[
      ...(await findObstacles(repository, policy, agents)),
      ...findManagerObstacles(repository.root),
      ...findAgentObstacles(repository.root, agents),
    ].map(({ cause, fix }) => `${cause} ${fix}`),
    ...agentAdvice(agents, wiredAgents(applied)),
    ...findImportAdvice(repository.root),
    ...indexAdvice(installation),
    ...(applied || formatters.length === 0
      ? []
      : [`Have ${formatters.join(" and ")} ignore ${RELEASES_PATH} and ${policy.ledger.dir}: neither may change.`]),
    ...(!applied && policy.merges.style === "squash"
      ? [
          `The config says "style: squash", so each commit on a protected branch needs a Ledger line${policy.merges.exemptSubjects.length > 0 ? ", except the releases that merges.exemptSubjects matches" : ""}.`,
        ]
      : []),
  ];
}
