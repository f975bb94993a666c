import { lstatSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { copyInstalled, copyWorkingFile } from "../../../../src/lib/system/copy-installed.ts";

// Windows without Developer Mode allows no link but a junction.
vi.mock(import("node:fs"), async (original) => {
  const fs = await original();
  const symlinkSync = (target, path, type) => {
    if (type !== "junction") throw Object.assign(new Error("not permitted"), { code: "EPERM" });
    fs.symlinkSync(target, path);
  };
  return { ...fs, symlinkSync };
});

test("without symlinks, a scratch checkout gets junctions to its own folders, and copies of files", async () => {
  const { symlinkSync } = await vi.importActual<typeof import("node:fs")>("node:fs");
  const top = realpathSync(mkdtempSync(join(tmpdir(), "ledgerline-links-")));
  onTestFinished(() => rmSync(top, { recursive: true }));
  const [from, to] = [join(top, "from"), join(top, "to")];
  for (const folder of ["from/node_modules", "from/lib", "to/lib"]) mkdirSync(join(top, folder), { recursive: true });
  writeFileSync(join(top, "shared.env"), "A=1");
  const links = { "node_modules/lib": "../lib", "node_modules/gone": "nowhere", ".env": "../shared.env", own: "lib" };
  for (const [path, target] of Object.entries({ ...links, "node_modules/env": "../../shared.env" }))
    symlinkSync(target, join(from, path));

  for (const path of ["node_modules", ".env"]) await copyInstalled(path, { from, to }, new AbortController().signal);
  copyWorkingFile("own", { from, to });
  for (const path of ["node_modules/lib", "own"]) expect(realpathSync(join(to, path))).toBe(join(to, "lib"));
  for (const path of [".env", "node_modules/env"])
    expect([lstatSync(join(to, path)).isFile(), readFileSync(join(to, path), "utf8")]).toEqual([true, "A=1"]);
});
