import { expect, test } from "vitest";
import { packOwnersAdvice } from "../../src/features/install/plan/forge-files.ts";

test.for([
  ["# /.agents/rules/ @owner\n", "# /.agents/packs/ @owner"],
  ["* @all\r\n/.agents/rules/  @leads @ops\r\n", "/.agents/packs/  @leads @ops"],
  ["/.agents/rules/ @leads\n/.agents/packs/ @ops\n", undefined],
  ["/.agents/ @leads\n", undefined],
])("an upgrade gives the packs the owners of the rules: %j", ([text, line]) => {
  const advice = packOwnersAdvice("CODEOWNERS", text, (path) => `/${path}`);
  expect(advice.map((one) => one.split("Add this line: ")[1])).toEqual(line ? [line] : []);
});
