import { expect, test } from "vitest";
import { loosenings } from "../../../../src/core/model/config/loosenings.ts";
import { DEFAULT_POLICY } from "../../../../src/core/model/config/policy.ts";
import { readConfig } from "../../../../src/core/model/config/read-config.ts";

test.each([
  "",
  "# Only a comment\n",
  "agents:\n  mayDecide: false",
  "agents:\n  mayDecide: False",
  "\uFEFFformat: 1\r\nledger:\r\n",
  "branches: main\nledger: { dir: ./ledger/, prefix: inc }",
])("%j is the default policy", (text) => expect(readConfig(text).value).toEqual(DEFAULT_POLICY));

test.each([
  ["mode: enforce\nledger:\n  prefx: OPS", 3, 'Did you mean "ledger.prefix"?'],
  ["style: squash", 1, 'Did you mean "merges.style"?'],
  ["merges.style: squash", 1, '"merges:", and "style:" indented'],
  ["colour: red", 1, "The keys are:"],
  ["mode: off", 1, "must be enforce or warn"],
  ["branches: []", 1, "at least one"],
  ["ledger:\n  dir: ../elsewhere", 2, "inside the repository"],
  ["kernel:\n  files: [.git/config]", 2, "inside the repository"],
  ["agents:\n  mayDecide: maybe", 2, "must be true or false"],
  ["mayDecide: true", 1, 'Did you mean "agents.mayDecide"?'],
  ["ledger: yes", 1, "must hold keys"],
  ["- a list", 1, "key: value"],
])("%j is refused at line %i", (text, line, words) => {
  expect(readConfig(text).problem).toEqual({ line, cause: expect.stringContaining(words) });
});

test.each([
  [["main"], ["ma*"], 0],
  [["release/*"], ["release/**"], 0],
  [["release/**"], ["release/*"], 1],
  [["release/*"], ["release/1"], 1],
  [["release/{1,2}.*"], ["release/1.*", "release/2.*"], 0],
  [["release/{1,2}.*"], ["release/1.*"], 1],
])("going from the branches %j to %j loosens %i things", (before, after, count) => {
  expect(loosenings({ ...DEFAULT_POLICY, branches: before }, { ...DEFAULT_POLICY, branches: after })).toHaveLength(
    count,
  );
});
