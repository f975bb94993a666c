import { expect, test } from "vitest";
import { releaseModified } from "../../../../src/core/checks/release-modified.ts";
import { TARGET } from "../../../support/change.ts";
import { checkTable } from "../../../support/check-table.ts";

const code = "release-modified";
const FOLDER = ".ledgerline/releases/1.0.0";
const SH = ".ledgerline/bin/ledgerline";
const restore = (path) => `git restore --source=1111111111 --staged --worktree -- ${path}`;

const release = (parts) => ({ version: "1.0.0", damage: [], isReplaced: false, isUnknownFormat: false, ...parts });
const launcher = (state, parts) => ({ path: SH, version: "1.0.0", state, ...parts });
const change = (releases, ...launchers) => ({ release: { releases, launchers } });

checkTable(releaseModified, {
  valid: {
    "a change that touches neither": {},
    "a whole release with its own launcher": change([release()], launcher("true")),
  },
  invalid: {
    "a landed release that is damaged": [
      change([release({ damage: ["ADAPT.md", "stray"], source: TARGET })]),
      { code, path: `${FOLDER}/ADAPT.md`, message: "checksums: ADAPT.md, stray", fix: restore(FOLDER) },
    ],
    "a new release that is damaged, told once": [
      change([release({ damage: ["lib/archive-1"] })], launcher("unproven")),
      { code, fix: `ledgerline init --stage-only && git add --force --all -- ${FOLDER}` },
    ],
    "other bytes under a landed version": [
      change([release({ isReplaced: true, source: TARGET })]),
      { code, message: "has landed with other bytes", fix: restore(FOLDER) },
    ],
    "a newer release whose checksums we can't read": [
      change([release({ isUnknownFormat: true, damage: ["SHA256SUMS"] })], launcher("unproven")),
      { code, severity: "warning", message: "is newer" },
    ],
    "an altered launcher": [
      change([], launcher("altered", { source: TARGET })),
      { code, path: SH, message: "not the launcher", fix: restore(SH) },
    ],
    "an altered launcher that has never landed": [
      change([], launcher("altered")),
      { code, fix: `node ${FOLDER}/bin/ledgerline adapt --apply --to 1.0.0` },
    ],
    "a launcher with CRLF": [change([], launcher("crlf")), { code, message: "CRLF" }],
    "a deleted launcher": [change([], launcher("deleted")), { code, advice: "uninstall" }],
    "a launcher whose release was damaged before": [
      change([], launcher("unproven", { source: TARGET })),
      { code, message: "can't be checked", fix: "init --stage-only" },
    ],
    "an altered launcher, beside its damaged release": [
      change([release({ damage: ["stray"] })], launcher("altered")),
      { problem: "damaged" },
      { problem: "altered", path: SH },
    ],
    "a lost release, beside the damage of another": [
      change([release({ version: "2.0.0", damage: ["stray"] })], launcher("no-release", { source: TARGET })),
      { problem: "damaged" },
      { problem: "no-release", path: `${FOLDER}/SHA256SUMS` },
    ],
    "a launcher whose release never landed": [change([], launcher("no-release")), { problem: "no-release", path: SH }],
    "two launchers that lose their release": [
      change([], ...[SH, `${SH}.ps1`].map((path) => launcher("no-release", { path, source: TARGET }))),
      { code, message: "which this change lacks", fix: restore(FOLDER) },
    ],
  },
});

test.each([
  ["replaced", { kind: "file-is-as-in", commit: TARGET }],
  ["damaged", { kind: "release-is-true", version: "1.0.0" }],
])("a release that was %s is whole again when %j", (problem, when) => {
  expect(releaseModified.codes[code].undoneWhen({ problem, version: "1.0.0", source: TARGET })).toEqual(when);
});
