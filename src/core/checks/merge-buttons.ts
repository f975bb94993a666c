import type { Check } from "./check.ts";

export type ButtonName = "merge" | "squash" | "rebase" | "fast-forward";

/** How an administrator changes a forge's settings. */
export interface SettingsFix {
  page: string;
  /** What to do on the page. */
  steps: string[];
  command: string;
}

type ButtonFault = { code: "forge-drops-line"; buttons: ButtonName[] } & (
  | { settings: SettingsFix; lines?: undefined }
  // Lines that only a commit has, and that the button leaves behind.
  | { lines: string[] }
);

/** A finding that the branch doesn't have by itself, and that the target's job or an audit would report. */
export interface OnceLanded {
  button: ButtonName;
  /** The cause is what the target has gained since the branch left it. */
  isBehind: boolean;
  /** Set if the project needs no such button. */
  turnOff?: SettingsFix;
}

export function settingsText({ page, steps }: SettingsFix): string {
  return `at ${page}, ${steps.join("; ")}. Then edit the description or push, since a job that is run again still sees the old settings.`;
}

/** Only a pull request's job knows the buttons, so gates/merge-buttons.ts makes this finding. */
export const mergeButtons: Check<ButtonFault> = {
  watches: {},
  skipsHistory: true,
  codes: {
    "forge-drops-line": {
      about: "message",
      words: (finding) => {
        const buttons = `The ${finding.buttons.join(" or the ")} button`;
        if (finding.lines) {
          return {
            message: `${buttons} would drop a commit that settles an earlier one. A merge or a squash keeps what the description says.`,
            descriptionLine: finding.lines.join("\n"),
          };
        }
        const harm = finding.severity === "error" ? ", and the target branch's job would then fail" : "";
        return {
          message: `${buttons} would drop the description with its "Ledger:" line${harm}. The cause is a setting of the repository, and not this change.`,
          advice: `An administrator can run the command or, ${settingsText(finding.settings)}`,
          command: finding.settings.command,
        };
      },
    },
  },
};
