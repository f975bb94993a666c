import { withoutSecrets } from "../../../lib/base/secrets.ts";
import { ORCHESTRATOR_PATH } from "../../model/team/orchestrator.ts";
import { type TeamFiles, TRACKERS_DIR } from "../../model/team/tracker.ts";
import { readFile, readFiles, type Snapshot } from "../snapshot.ts";

/** The orchestrator and tracker files, with secrets hidden. Undefined if there is no orchestrator file. */
export async function loadTeamFiles(snapshot: Snapshot): Promise<TeamFiles | undefined> {
  const orchestrator = await readFile(snapshot, ORCHESTRATOR_PATH);
  if (orchestrator === undefined) return undefined;
  const files = (await (await snapshot.listFolder(TRACKERS_DIR)).files()).filter(({ path }) => path.endsWith(".md"));
  const trackers = [...(await readFiles(files))].flatMap(([path, text]): [string, string][] =>
    text === undefined ? [] : [[path.slice(0, -".md".length), withoutSecrets(text)]],
  );
  return { orchestrator: withoutSecrets(orchestrator), trackers: new Map(trackers.sort()) };
}
