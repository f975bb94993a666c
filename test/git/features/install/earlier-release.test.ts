import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { entryPath, entryText, INDEX, KERNEL, Repo } from "../../../support/repo.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";
const LATIN1 = (id) => Buffer.from(entryText(id, {}, "José saw it."), "latin1");
const CODE = '```json\n{ "retries": "1" }\n```';
const unquote = (text) => text.replace('"1"', "1");

test.runIf(THOROUGH)(
  "what 0.1.0 let pass blocks nobody after an upgrade, and is refused from then on",
  ({ fresh, folder }) => {
    fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
    fresh.commit("Adopt", { [KERNEL]: (text) => `${text}\n${CODE}\n` });
    fresh.commit("Record", {
      [entryPath("INC-A")]: entryText("INC-A", { rule: "Use # for comments" }, CODE),
      [entryPath("INC-B")]: LATIN1("INC-B"),
    });
    fresh.commit("Reformat", { [entryPath("INC-A")]: unquote, [KERNEL]: unquote });
    const rows = () => fresh.read(INDEX).match(/^\| \[.*/gm);
    const before = rows();
    fresh.install();
    fresh.must(LAUNCHER, ["adapt", "--apply"]);
    fresh.commit("Upgrade");
    expect(fresh.read(".ledgerline/applied.json")).not.toContain('"0.1.0"');

    const audit = fresh.tryCli("audit");
    expect(audit).toExit(0, "0.1.0 allowed it");
    expect(audit.warnings).toEqual(expect.arrayContaining(["entry-invalid", "entry-edited", "kernel-no-marker"]));
    expect(fresh.tryCli("check", "HEAD~3..HEAD").errors).toEqual([]);
    expect(fresh.tryGit("push", "-q", Repo.create(`${folder}/new.git`, "--bare").dir, "main").status).toBe(0);
    expect(fresh.tryCommit("Tidy", { [entryPath("INC-A")]: (text) => text.replace("{ ", "{") })).toPass();
    expect(rows()).toEqual(before);

    const refusal = (files) => {
      const run = fresh.tryCommit("Try", files);
      fresh.git("reset", "-q", "--hard");
      return run;
    };
    expect(refusal({ [entryPath("INC-A")]: (text) => text.replace("comments", "nothing") })).toFailWith("entry-edited");
    expect(refusal({ [entryPath("INC-C")]: LATIN1("INC-C") })).toExit(1, /INC-C\.md:7[\s\S]*not valid text/);
    expect(refusal({ [entryPath("INC-C")]: entryText("INC-C", {}, "It showed \uFFFD.") })).toPass();
    expect(refusal({ ".agents/rules/a.md": "---\ntrigger: Writing # comments\n---\nDo.\n" })).toPass("rule-invalid");
    fresh.unhooked.commit("Quote", {
      [KERNEL]: (text) => text.replace('"retries": 1', '"retries": "1"').replace("retries", "re tries"),
    });
    expect(fresh.tryCli("audit").errors).toContain("kernel-no-marker");
  },
);
