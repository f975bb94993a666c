import { loadProject, type Project } from "../core/store/project.ts";
import { AGENT_SUPPORT } from "../tools/clients/support.ts";

/** The project that holds the current folder. */
export function openProject(): Promise<Project> {
  return loadProject(process.cwd(), AGENT_SUPPORT);
}
