import type { Repository } from "../../../lib/git/repository.ts";
import type { DoctorCheck } from "../doctor/doctor-check.ts";
import type { Obstacle } from "../doctor/obstacles.ts";
import type { InstallStep, PlanItem } from "../plan/steps.ts";

/** A manager's folders, from the top of the project. */
export interface ManagerFolders {
  /** The tracked folder with the team's scripts. */
  scripts: string;
  /** The untracked folder that the manager fills, and has git read. */
  generated: string;
}

/** Where git looks for this checkout's hooks. */
export interface HookSite {
  root: string;
  /** The folder that git runs hooks from. */
  folder: string;
  /** Whether that folder is in git's own, in the project, or outside both, where other repositories may use it. */
  kind: "own" | "tracked" | "shared";
  /** The same folder from the top of the project, if the team writes it by hand. */
  handWritten: string | undefined;
  /** The project's folders whose scripts take a marked block: a manager's, then the hand-written one. */
  scripts: string[];
  /** The manager that wrote the script at this place. */
  findOwner: (place: string) => HookManager | undefined;
}

export interface HookWiring {
  /** Changes to the project's files. */
  items?: PlanItem[];
  /** Changes to the folder that git runs hooks from. */
  steps?: InstallStep[];
  advice?: string[];
}

/** All that we know of a program that runs git hooks, or is affected by ours. Each part is optional. */
export interface HookManager {
  name: string;
  /** Whether it manages this project's hooks. A neighbour, such as Git LFS, has no such test. */
  isUsed?: (site: HookSite) => boolean;
  findFolders?: (root: string, hooksFolder: string) => ManagerFolders | undefined;
  /** Matches the scripts that it writes into git's hooks folder. */
  scriptMark?: RegExp;
  /** What it adds to the name of a hook that it finds in its way. */
  renameSuffix?: string;
  /** Whether it deletes the hooks in the folder that the repository's own core.hooksPath names. */
  emptiesHooksPath?: boolean;
  /** Whether its pre-push script starts Git LFS's upload. */
  uploadsLfs?: boolean;
  /** Makes it run Ledgerline; or, when that is not wanted, leaves it as it was. It is asked in every project. */
  planWiring?: (site: HookSite, wanted: boolean) => HookWiring;
  /** Takes the place of our usual shim for one hook. Undefined leaves the hook to that shim. */
  planHook?: (site: HookSite, name: string) => InstallStep[] | undefined;
  /** Whether its script for a hook reaches us. `run` has git run that script, with these arguments. */
  probe?: (site: HookSite, name: string, run: (args: string[]) => Promise<boolean>) => Promise<boolean> | boolean;
  /** Names what of the user's own that script would run before it reached us. Doctor then leaves it untried. */
  findOwnCode?: (site: HookSite, name: string) => string | undefined;
  /** The variable that switches all its hooks off, as a user would set it. */
  offSwitch?: string;
  findObstacles?: (root: string) => Obstacle[];
  /** What doctor adds to its row on the hooks, when they work. */
  findRemark?: (site: HookSite) => string | undefined;
  /** A row of its own in doctor's table, under its name. */
  doctorCheck?: DoctorCheck;
  /** Takes back what our hooks did in its place, and gives advice for what it can't. */
  afterUninstall?: (repository: Repository, site: HookSite) => Promise<string[]>;
}
