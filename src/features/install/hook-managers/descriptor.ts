import type { Repository } from "../../../lib/git/repository.ts";
import type { DoctorCheck } from "../doctor/doctor-check.ts";
import type { Obstacle } from "../doctor/obstacles.ts";
import type { InstallStep, PlanItem } from "../plan/steps.ts";

/** A manager's folders, from the top of the project. */
export interface ManagerFolders {
  /** The tracked folder with the team's scripts. */
  scripts: string;
  /** The untracked folder that the manager fills, and points core.hooksPath at. */
  generated: string;
}

/** Where git looks for this checkout's hooks. */
export interface HookSite {
  root: string;
  /** The folder that git runs hooks from. */
  folder: string;
  /**
   * "own": inside the git directory. "tracked": in the project. "shared": elsewhere or in an installed package,
   * so not ours to write in.
   */
  kind: "own" | "tracked" | "shared";
  /** `folder` relative to the project's root, if it is tracked and no manager owns it. */
  handWritten: string | undefined;
  /** The project's folders whose scripts take a marked block: a manager's, then the hand-written one. */
  scripts: string[];
  /** The manager that wrote the script at this path. */
  findOwner: (place: string) => HookManager | undefined;
}

export interface HookWiring {
  /** Changes to the project's files. */
  items?: PlanItem[];
  /** Changes to the folder that git runs hooks from. */
  steps?: InstallStep[];
  advice?: string[];
}

/** Describes a program that runs git hooks, or is affected by ours. Only `name` is required. */
export interface HookManager {
  name: string;
  /** Whether the program manages this project's hooks. Unset for one that is no manager, such as Git LFS. */
  isUsed?: (site: HookSite) => boolean;
  findFolders?: (root: string, hooksFolder: string) => ManagerFolders | undefined;
  /** Matches the scripts that the manager writes into git's hooks folder. */
  scriptMark?: RegExp;
  /** The suffix that the manager gives an existing hook when it installs its own, such as ".old". */
  renameSuffix?: string;
  /** Whether the manager deletes the hooks in the folder that the local core.hooksPath names. */
  emptiesHooksPath?: boolean;
  /** Whether the manager's pre-push script starts Git LFS's upload. */
  uploadsLfs?: boolean;
  /** Adds Ledgerline to the manager's config, or removes it if not `wanted`. Called even where `isUsed` is false. */
  planWiring?: (site: HookSite, wanted: boolean) => HookWiring;
  /** Installs one hook in the manager's own way. Undefined means that our usual shim is used. */
  planHook?: (site: HookSite, name: string) => InstallStep[] | undefined;
  /** Whether the manager's script for a hook reaches us. `run` has git run that script with the given arguments. */
  probe?: (site: HookSite, name: string, run: (args: string[]) => Promise<boolean>) => Promise<boolean> | boolean;
  /** Names any code of the user's that the script would run before reaching us. `doctor` then skips the probe. */
  findOwnCode?: (site: HookSite, name: string) => string | undefined;
  /** The variable that switches the manager's hooks off, such as "HUSKY=0". */
  offSwitch?: string;
  findObstacles?: (root: string) => Obstacle[];
  /** A remark for the hooks row of `doctor`, when the hooks work. */
  findRemark?: (site: HookSite) => string | undefined;
  /** An extra row in the table of `doctor`, under the manager's name. */
  doctorCheck?: DoctorCheck;
  /** Hands back any job that our hooks did for this program, and returns advice for what it can't. */
  afterUninstall?: (repository: Repository, site: HookSite) => Promise<string[]>;
}
