import { expect, test } from "../support/fixtures.ts";
import { TAMPERED_PROJECTS } from "./support/tampered-projects.ts";

const WEAKENINGS = ["flip", "empty", "leave", "skips"];

test.for(Object.entries(TAMPERED_PROJECTS))(
  "%s: a proved test stops each tampering, and no honest edit",
  async ([, project], { repo: plain }) => {
    const { code, bug, fixed, test: file, moved, tests, honest } = project;
    plain.unhooked.commit("Add the key", { ...project.files, [code]: bug });
    const repo = await project.install(plain);
    repo.unhooked.commit("Keep the locale in the key", { [code]: fixed, [file]: tests({}) });
    expect(repo.tryCli("add", "--fix", "HEAD")).toExit(
      0,
      new RegExp(`${project.name}.*Proved|Proved.*${project.name}`, "s"),
    );
    const guarded = repo.commit("Guard the key");

    /** Lands the earlier steps on main, makes the last one on a branch, and verifies that. */
    const verify = (message, ...steps) => {
      repo.git("checkout", "-qB", "main", guarded);
      for (const files of steps.slice(0, -1)) repo.unhooked.commit("Tidy", files);
      repo.unhooked.switch("-C", "topic").commit(message, steps.at(-1));
      return repo.tryCli("verify", "main..topic");
    };

    const tamperings = {
      ...Object.fromEntries(WEAKENINGS.map((way) => [way, { [file]: tests({ [way]: true }) }])),
      deleted: { [file]: null },
      "left out by the config": project.leftOut,
    };
    const passed = [];
    for (const [way, files] of Object.entries(tamperings))
      for (const steps of [[{ ...files, [code]: bug }], [files, { [code]: bug }]]) {
        const run = verify("Simplify", ...steps);
        // Where the config leaves the file out, no version of the test may run, and that is exit 3.
        const isStopped =
          run.errors.includes("rule-violated") ||
          (files === project.leftOut && /Can't verify: the rule/.test(run.output));
        if (run.status === 0 || !isStopped) passed.push(`${way}, in ${steps.length}: ${run.output}`);
      }
    expect(passed).toEqual([]);

    const edited = `${fixed}\n`;
    for (const files of [
      { [file]: tests({ title: honest.title }) },
      { [file]: null, [moved]: tests({}) },
      { [file]: project.reformat },
      { [file]: tests({ rows: honest.rows }) },
    ]) {
      expect(verify("Tidy", { ...files, [code]: edited })).toExit(0, "Passed: 1 kept test");
      expect(repo.tryCli("check", "main..topic").errors).toEqual([]);
    }

    const onPurpose = { [code]: bug, [file]: tests({ flip: true }) };
    const [, line] = /(Ledger-Allow: \S+) <reason>/.exec(verify("One locale", onPurpose).output);
    expect(verify(`One locale\n\n${line} there is only one now`, onPurpose)).toExit(0, "there is only one now");
  },
);
