import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { findDebianProgram, installFromConda, pathWith } from "./support/programs.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";

/** Each has the set-up line of docs/reference/installing.md, an alias, and Ctrl-T, which logs the line and clears it. */
const SHELLS = {
  bash: {
    start: "bash --noprofile --rcfile rc -i",
    rc: `source ./script
      alias ll=${LAUNCHER}; complete -o default -F _ledgerline ll
      bind -x '"\\C-t": echo "$READLINE_LINE" >>lines; READLINE_LINE='`,
  },
  zsh: {
    start: "ZDOTDIR=. zsh -d -i",
    rcName: ".zshrc",
    rc: `autoload -U compinit; compinit -u -D; source ./script
      alias ll=${LAUNCHER}
      log() { print -r -- "$BUFFER" >>lines; BUFFER=; }; zle -N log; bindkey -e; bindkey '^T' log`,
  },
  fish: {
    start: "fish --no-config -i -C 'source rc'",
    rc: `source ./script
      alias ll=${LAUNCHER}
      fish_default_key_bindings; bind \\ct 'commandline >>lines; commandline ""'`,
  },
};

/** What is typed before Tab, and the line after it. */
const PRESSES = [
  [`${LAUNCHER} doct`, `${LAUNCHER} doctor`],
  ["ll rule sc", "ll rule scan"],
  ["ledgerline context --qu", "ledgerline context --query"],
  ["ledgerline list --format j", "ledgerline list --format json"],
  ["ledgerline list --format=j", "ledgerline list --format=json"],
  ["ledgerline list --status pe", "ledgerline list --status pending"],
  ["ledgerline show INC-7", "ledgerline show INC-7K3QXM"],
  ["ledgerline why INC-7", "ledgerline why INC-7K3QXM"],
  ["ledgerline why notes-for", "ledgerline why notes-for-later.txt"],
  ["ledgerline add --title 'a b' --recurs INC-7", "ledgerline add --title 'a b' --recurs INC-7K3QXM"],
  ["ledgerline rule show migr", "ledgerline rule show migrations"],
  ["ledgerline context --path notes-f", "ledgerline context --path notes-for-later.txt"],
  ["ledgerline list > notes-f", "ledgerline list > notes-for-later.txt"],
];

function prepare(repo, shell, script) {
  repo.commitEntry("INC-7K3QXM");
  repo.write({ ".agents/rules/migrations.md": "Never drop a table.\n", "notes-for-later.txt": "Kept.\n" });
  repo.write({ [script]: repo.cli("completion", shell) });
}

test.for(Object.keys(SHELLS))("Tab completes in %s", (shell, { repo, folder }) => {
  findDebianProgram(shell);
  findDebianProgram("script", "bsdutils");
  const { start, rc, rcName = "rc" } = SHELLS[shell];
  prepare(repo, shell, "script");
  repo.write({ [rcName]: `${rc}\n` });
  symlinkSync(repo.path(LAUNCHER), join(folder, "ledgerline"));
  // A shell takes its keys in order, so all are typed ahead into a terminal that is already raw.
  repo.write({ keys: `${PRESSES.map(([typed]) => `${typed}\t\x14`).join("")}exit\r` });
  const { status, stdout } = spawnSync(
    "sh",
    [
      "-c",
      `mkfifo ready done; { cat ready keys done; } | script -qec "$0" /dev/null`,
      `stty raw -echo; : >ready; stty echo; ${start}; : >done`,
    ],
    {
      cwd: repo.dir,
      env: { ...repo.env, PATH: pathWith(folder), TERM: "xterm", SHELL: "/bin/sh" },
      encoding: "utf8",
      timeout: 120_000,
    },
  );
  expect(status, stdout).toBe(0);
  expect(repo.read("lines").trim().split(/ *\n/), stdout).toEqual(PRESSES.map(([, line]) => line));
  expect([repo.has("notes-f"), repo.read("notes-for-later.txt")]).toEqual([false, "Kept.\n"]);
});

test("PowerShell's completer gives the same", async ({ repo }) => {
  const { bin } = await installFromConda(["powershell=7.6.6"]);
  prepare(repo, "powershell", "script.ps1");
  const lines = [`./${LAUNCHER}.ps1 doct`, "ledgerline show ", "ledgerline list --format j", "ledgerline why notes-f"];
  const script = `. ./script.ps1; Set-Alias ledgerline ./${LAUNCHER}.ps1
    foreach ($line in '${lines.join("', '")}') { (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText }`;
  const env = {
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  };
  const { stdout } = repo.with({ ...env, PATH: pathWith() }).run(join(bin, "pwsh"), ["-NoProfile", "-Command", script]);
  expect(stdout.trim().split(/\s+/)).toEqual(["doctor", "INC-7K3QXM", "json", "./notes-for-later.txt"]);
});
