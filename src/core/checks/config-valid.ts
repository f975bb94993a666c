import { type ParseResult, valueOr } from "../../lib/base/result.ts";
import { unixText } from "../../lib/base/text.ts";
import { globLimitCauses } from "../../lib/formats/globs/glob-limits.ts";
import { cutValueProblem, droppedMarkProblem } from "../../lib/formats/yaml/lost-text.ts";
import { lineOfLaterDocument } from "../../lib/formats/yaml/yaml.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import type { WatchedFile } from "./change.ts";
import type { Check, Found } from "./check.ts";

type ConfigFault = { code: "config-invalid"; cause: string };

function checkConfig(config: ParseResult<Policy> | undefined): Found<ConfigFault>[] {
  return config?.ok === false
    ? [{ code: "config-invalid", severity: "error", path: CONFIG_PATH, ...config.problem }]
    : [];
}

const LATER_DOCUMENT = "a second YAML document starts here, and its keys would be ignored. Join it to the first.";

/** A config that 0.1.0 stored may hold a second YAML document. Such a config still opens, with a warning. */
function checkOneDocument({ path, before = "", after = "" }: WatchedFile): Found<ConfigFault>[] {
  const line = path === CONFIG_PATH ? lineOfLaterDocument(after) : undefined;
  if (line === undefined) return [];
  const severity = lineOfLaterDocument(before) === undefined ? "error" : "warning";
  return [{ code: "config-invalid", severity, path, line, cause: LATER_DOCUMENT }];
}

/** A name or a path that was saved in a legacy encoding matches nothing. Only a changed line is refused for it. */
function checkEncoding({ path, before = "", after = "" }: WatchedFile): Found<ConfigFault>[] {
  if (path !== CONFIG_PATH) return [];
  const old = new Set(unixText(before).split("\n"));
  const isLost = (line: string): boolean => line.replace(/(?:^|\s)#.*/, "").includes("\uFFFD") && !old.has(line);
  const line = unixText(after).split("\n").findIndex(isLost) + 1;
  const cause = "a character of this line is lost. Save the file as UTF-8.";
  return line === 0 ? [] : [{ code: "config-invalid", severity: "error", path, line, cause }];
}

const TAKES_TEXT = /^(?:exemptSubjects|exemptAuthors|humanOnly|branches|files|run)$/;

/** Text that YAML drops from a value changes what the value matches. Only a changed line is refused for it. */
function checkLostText({ path, before = "", after = "" }: WatchedFile): Found<ConfigFault>[] {
  if (path !== CONFIG_PATH) return [];
  const [old, text] = [new Set(unixText(before).split("\n")), unixText(after)];
  const lines = text.split("\n");
  const isNew = ({ line }: { line: number }): boolean => !old.has(lines[line - 1] ?? "");
  const cut = cutValueProblem(
    text,
    (one) => /^#\S/.test(one.text) && TAKES_TEXT.test(one.innerKey ?? "") && isNew(one),
  );
  return [cut, droppedMarkProblem(text)].flatMap((problem) =>
    problem && isNew(problem) ? { code: "config-invalid", severity: "error", path, ...problem } : [],
  );
}

/** A config with a glob past a limit still opens. The glob is an error for the change that writes it, and in an audit. */
function checkGlobs(config?: ParseResult<Policy>, before?: ParseResult<Policy>): Found<ConfigFault>[] {
  const old = valueOr(before)?.humanOnly ?? [];
  const causes = globLimitCauses(valueOr(config)?.humanOnly.filter((glob) => !old.includes(glob)) ?? []);
  return causes.map((cause) => ({
    code: "config-invalid",
    severity: "error",
    path: CONFIG_PATH,
    cause: `in "humanOnly", ${cause}`,
  }));
}

export const configValid: Check<ConfigFault> = {
  watches: { paths: () => [CONFIG_PATH], texts: true },
  run: ({ config, files }) =>
    config?.sides.result?.ok
      ? [
          ...files.flatMap(checkOneDocument),
          ...files.flatMap(checkEncoding),
          ...files.flatMap(checkLostText),
          ...checkGlobs(config.sides.result, config.sides.target),
        ]
      : checkConfig(config?.sides.result),
  auditTip: ({ config }) => [...checkConfig(config), ...checkGlobs(config)],
  codes: {
    "config-invalid": {
      about: "file",
      undoneWhen: () => ({ kind: "file-is-mended" }),
      words: ({ cause }) => ({
        message: `The config can't be read: ${cause}`,
        advice: "Fix the file, and stage it again.",
        needsHands: true,
      }),
    },
  },
};
