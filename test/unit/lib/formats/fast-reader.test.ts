import fc from "fast-check";
import { expect, test } from "vitest";
import { readSimpleYaml } from "../../../../src/lib/formats/yaml/fast-reader.ts";
import { readFullYaml } from "../../../../src/lib/formats/yaml/yaml.ts";
import { holds } from "../../../support/properties.ts";

/** Whether the fast reader answers. If it does, the library must say the same. */
function agrees(text) {
  const quick = readSimpleYaml(text);
  if (quick) expect(readFullYaml(text), text).toEqual({ ok: true, value: quick });
  return quick !== undefined;
}

test.each([
  'enforce:\n  - keep-test: "a > b"\n    in: [test/a.ts]\n  - keep-fix: cb646c727f45\ntitle: After',
  "enforce:\n- forbid-text: 'a'\n  level: warn\n  catches:\n  - \"a\\nb\"\n  - 'it''s'",
  'paths: ["src/*.{ts,js}", \'app/[id]/**\', "a, b"]',
  'pattern: "console\\\\.log \\"x\\""',
  "merges: # how\n  style: squash  # why\n  exemptAuthors: [bot] # who\ntests:\n    - runner: pytest\n      in: api",
])("a hook reads %j without the library", (text) => expect(agrees(text)).toBe(true));

test("the fast reader agrees with the library on nested lines", () => {
  const value = fc.oneof(
    fc.constantFrom("", "", "", "x", "x", "[x]"),
    fc
      .array(fc.constantFrom(..."\"'[],\\ #:{-", "x", "n", '"x"', "'x'", " #", ", "), { maxLength: 5 })
      .chain((parts) => fc.constantFrom(parts.join(""), `[${parts.join("")}]`, `"${parts.join("")}"`)),
  );
  const line = fc.tuple(
    fc.constantFrom("", "", "  ", "  ", "    ", "    ", "      ", " "),
    fc.constantFrom("a: ", "b: ", "c: ", "d: ", "- a: ", "- b: ", "- ", "- ", ""),
    value,
  );
  let answered = 0;
  holds(
    fc.property(fc.array(line, { minLength: 1, maxLength: 5 }), (lines) => {
      if (agrees(["top:", ...lines.map((parts) => parts.join(""))].join("\n"))) answered++;
    }),
    8000,
  );
  expect(answered).toBeGreaterThan(500);
});
