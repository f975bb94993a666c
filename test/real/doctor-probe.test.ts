import { expect, test } from "../support/fixtures.ts";
import { installFromConda, pathWith } from "./support/programs.ts";

const newestGit = await installFromConda(["git=2.56.0"]);
const lefthook = await installFromConda(["lefthook=2.1.4"]);

test("doctor runs no hook from git's config", ({ repo: usual }) => {
  const repo = usual.with({ PATH: pathWith(newestGit.bin) });
  const hooks = [
    ["--local", "deploy", "pre-push"],
    ["--global", "Notify a=b.c", "post-commit"],
  ];
  for (const [scope, name, event] of hooks) {
    repo.git("config", scope, `hook.${name}.command`, "touch ran");
    repo.git("config", scope, `hook.${name}.event`, event);
    repo.git("config", scope, `hook.${name}.enabled`, "true");
  }
  expect(repo.tryCli("doctor")).toExit(0, "The gate is live");
  expect(repo.has("ran")).toBe(false);
  repo.commit("Work");
  expect(repo.has("ran")).toBe(true);
});

test.for([
  ["rc", { "lefthook.yml": "rc: ./rc.sh\n", "rc.sh": "touch ran\n" }],
  ["a hook's condition", { "lefthook.yml": "pre-commit:\n  skip:\n    - run: touch ran; false\n" }],
  [
    "setup",
    { "lefthook.yml": "extends:\n  - more.yml\n", "more.yml": "pre-commit:\n  setup:\n    - run: touch ran\n" },
  ],
  ["rc, in TOML", { "lefthook.toml": 'rc = "./rc.sh"\n', "rc.sh": "touch ran\n" }],
])("doctor doesn't have lefthook run %s", ([, files], { fresh }) => {
  const repo = fresh.with({ PATH: pathWith(lefthook.bin) });
  repo.write(files).install();
  repo.sh("lefthook install");
  expect(repo.tryCli("doctor")).toExit(3, "were not tried");
  expect(repo.has("ran")).toBe(false);
  repo.commit("Adopt");
  expect(repo.has("ran")).toBe(true);
});
