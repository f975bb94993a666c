import { join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { installFromConda, pathWith } from "./support/programs.ts";

const { bin } = await installFromConda(["powershell=7.6.6"]);
const LAUNCHER = "./.ledgerline/bin/ledgerline.ps1";
const OFFLINE = {
  POWERSHELL_TELEMETRY_OPTOUT: "1",
  POWERSHELL_UPDATECHECK: "Off",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};

function powerShell(repo, script) {
  const args = ["-NoProfile", "-NonInteractive", "-Command", `${script}; exit $LASTEXITCODE`];
  return repo.with({ ...OFFLINE, PATH: pathWith() }).run(join(bin, "pwsh"), args);
}

test.for(["Standard", "Legacy"])("arguments arrive as they were typed, with %s argument passing", (mode, { repo }) => {
  const title = 'José said "a b", & left C:\\';
  const run = powerShell(
    repo,
    `$PSNativeCommandArgumentPassing = '${mode}'
    ${LAUNCHER} add --title '${title}' --rule 007 --body hooks,ci`,
  );
  expect(run).toExit(0);
  const id = run.stdout.trim();
  expect(repo.tryCli("list", "--format", "json").json.entries).toMatchObject([{ id, title, rule: "007" }]);
  expect(repo.cli("show", id)).toContain("hooks,ci");
});

test("input and exit codes pass through, and the session keeps no variable", ({ repo }) => {
  const added = powerShell(repo, `'Piped café.' | ${LAUNCHER} add --title Piped --body -`);
  expect(repo.cli("show", added.stdout.trim())).toContain("Piped café.");
  expect(powerShell(repo, `${LAUNCHER} no-such-command`).status).toBe(2);
  expect(powerShell(repo, `${LAUNCHER} doctor; "[$env:LEDGERLINE_ARGUMENTS]"`)).toExit(0, /The gate is live.*\n\[\]/);
});

test("the launcher runs through links, falls back on git's copy, and says what is missing", ({ repo, folder }) => {
  const version = repo.cli("--version");
  repo
    .at(folder)
    .sh(`mkdir '[bin]' && ln -s ../project/${LAUNCHER} '[bin]/first.ps1' && ln -s '[bin]/first.ps1' second.ps1`);
  expect(powerShell(repo.at(folder), "./second.ps1 --version")).toExit(0, version);
  expect(powerShell(repo, `$env:PATH = '/nowhere'; ${LAUNCHER} --version`)).toExit(3, "Node is not on this PATH");
  repo.sh('mkdir ../only-git && ln -s "$(command -v git)" ../only-git/git');
  expect(powerShell(repo, `$env:PATH = '${folder}/only-git'; ${LAUNCHER} --version`)).toExit(0, version);
  repo.at(folder).write({ "only-git/node": "#!/bin/sh\necho v18.0.0\n" }, 0o755);
  expect(powerShell(repo, `$env:PATH = '${folder}/only-git'; ${LAUNCHER} --version`)).toExit(0, version);

  repo.write({ ".ledgerline/releases": null });
  expect(powerShell(repo, `${LAUNCHER} --version`)).toExit(0, version);
  repo.write({ ".git/ledgerline/releases": null });
  expect(powerShell(repo, `${LAUNCHER} --version`)).toExit(3, "is missing");
});
