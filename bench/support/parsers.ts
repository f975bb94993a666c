import { forbidCommand } from "../../src/core/guards/kinds/forbid-command.ts";
import { compilePattern, patternDoubt, patternsSchema } from "../../src/core/guards/patterns/pattern.ts";
import { readConfig } from "../../src/core/model/config/read-config.ts";
import { atomsOf } from "../../src/core/model/context/atoms.ts";
import { hooksKeptBy } from "../../src/core/model/hook-files.ts";
import { readKernel } from "../../src/core/model/kernel/kernel.ts";
import { markersOf, readRfc } from "../../src/core/model/kernel/rfc.ts";
import { readEntry } from "../../src/core/model/ledger/entry.ts";
import { fieldsFrom } from "../../src/core/model/ledger/fields.ts";
import { mergeIndex, staleRows, writeIndex } from "../../src/core/model/ledger/ledger-index.ts";
import { ledgerLineOf, withRecordedTitles } from "../../src/core/model/ledger/line.ts";
import { Settlements } from "../../src/core/model/ledger/settlement.ts";
import type { AgentDocument } from "../../src/core/model/rules/document.ts";
import { readDocumentAt } from "../../src/core/model/rules/rulebook.ts";
import { readOrchestrator } from "../../src/core/model/team/orchestrator.ts";
import { packDamageIn } from "../../src/core/store/packs/manifest.ts";
import { failureExcerpt } from "../../src/core/verify/command-output.ts";
import { junitResultsOf } from "../../src/core/verify/runners/junit.ts";
import { readJunitCases } from "../../src/core/verify/runners/junit-xml.ts";
import { gitCallsIn } from "../../src/features/agent-hooks/shell/git-calls.ts";
import {
  dayByLanguage,
  dayIn,
  dayInField,
  impossibleDayIn,
  monthStartIn,
  withoutDay,
} from "../../src/features/import/lessons/dates/dates.ts";
import { readSource } from "../../src/features/import/lessons/read-source.ts";
import { columnQuestion } from "../../src/features/import/lessons/shapes/columns.ts";
import { toEntries } from "../../src/features/import/lessons/to-entries.ts";
import { convertRule } from "../../src/features/import/rules/convert-rule.ts";
import { readTriggerRows } from "../../src/features/import/rules/trigger-table.ts";
import { releasePatterns } from "../../src/features/install/plan/release-subjects.ts";
import { messageSignals, titleOfSubject } from "../../src/features/suggest/signals.ts";
import { reasonOnLine } from "../../src/lib/base/allow-mark.ts";
import { LIMITS } from "../../src/lib/base/limits.ts";
import { valueOr } from "../../src/lib/base/result.ts";
import { matchSecrets, withoutSecrets } from "../../src/lib/base/secrets.ts";
import { startedBy } from "../../src/lib/formats/command-wrappers.ts";
import { fieldsOf, withLines, withoutFields } from "../../src/lib/formats/commit-message.ts";
import { sameCode } from "../../src/lib/formats/equivalence/code/same-code.ts";
import { matchesPath, reachesInto } from "../../src/lib/formats/globs/glob.ts";
import { appendToField, replaceInField, withFields } from "../../src/lib/formats/markdown/front-matter.ts";
import { inlineText, quotedText } from "../../src/lib/formats/markdown/markdown-text.ts";
import { withBlock } from "../../src/lib/formats/marked-block.ts";
import { isPowerShell, powerShellAsBash } from "../../src/lib/formats/powershell.ts";
import { simpleCommandsIn } from "../../src/lib/formats/simple-commands.ts";
import { readGitAddress } from "../../src/lib/git/address.ts";
import { mcpInJson, mcpInToml } from "../../src/tools/clients/mcp-settings.ts";
import { patchEdits, patchedText } from "../../src/tools/clients/patch.ts";
import { AGENTS } from "../../src/tools/clients/registry.ts";
import { inertMarkdown } from "../../src/tools/forges/comments/inert-markdown.ts";
import { inspectWiring, PIPELINE_PATH } from "../../src/tools/forges/gitlab-wiring.ts";

export interface Parser {
  /** Valid input. Each "§" marks a place at which other text is put in, so that it reaches each part of the parser. */
  sample: string;
  /** The pieces of its own syntax. One with a "§" nests. */
  markup: string[];
  /** How long its pumped input is. By default, so long that time which grows with the square takes many seconds. */
  longest?: number;
  parse: (text: string) => unknown;
}

export const LONGEST = 150_000;
/** For a parser that builds a library's syntax tree, or many expressions, which honestly takes a hundred times as long. */
const WITH_TREE = 8000;

const MARKDOWN = [..."*`[|#<\\", "\n- a", "\n### A-1 ", "\n> ", "<!--", "\n```", "[§](a)", "- "];
const YAML = [..."'\"#", "\n- a", ": ", "[§]", "{a: §}", "- ", "&a ", "\n#"];
const JSON_MARKUP = ["[§]", '{"a":§}', "1,", '"', "\\", "/*"];
const DATES = [..."1/-.,", "March ", "2026-01-01 ", "1st "];

function readRule(text: string): AgentDocument | undefined {
  return valueOr(readDocumentAt("a.md", { kind: "rule", project: "", name: "a" }, text));
}

function importing(path: string): Parser["parse"] {
  return (text) => {
    let made = 0;
    const around = {
      existing: new Map(),
      idFor: (): string => `INC-${made++}`,
      firstSeen: (): undefined => undefined,
      today: "2026-01-01",
    };
    const source = readSource(new Map([[path, text]]));
    return source.ok && toEntries(source.value.lessons, around);
  };
}

function comparing(language: string): Parser["parse"] {
  return (text) => sameCode(language, text, `${text}\n`);
}

function jsonOf(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** Each parser that we wrote, for the fuzz test and for the benchmark of how its time grows. */
export const PARSERS: Record<string, Parser> = {
  "git addresses": {
    sample: "https://us§er:pass§@example.com§/acme/rules.git§#v2§",
    markup: [..."/:@#[-", "::", "a:"],
    parse: (text) => [readGitAddress(text), readGitAddress(text.slice("https://".length))],
  },
  "a pack's manifest": {
    sample: `{§"format": 1, "source": "../a§", "commit": "${"a".repeat(40)}", "rules": [§"a"], "files": {§"rules/a.md": "1 §2"}}`,
    markup: [...JSON_MARKUP, '"__proto__": "a",'],
    parse: (text) => packDamageIn(new Map(Object.entries({ "pack.json": text, "rules/a.md": "A rule." }))),
  },
  "new titles and settlements": {
    sample: "Merge\n\nLedger: new §A§ crash§\nLedger-For: 1234567§ none§\n",
    markup: [...`"'.<:-`, "\nLedger: new a", "\nLedger-For: 1234567 none", `\n${"word ".repeat(14)}`],
    parse: (text) => {
      const fields = fieldsOf(text);
      const line = ledgerLineOf(fields);
      return [
        line?.kind === "new" && withRecordedTitles(line, [{ id: "INC-A", title: "A crash" }]),
        new Settlements([{ id: "a", fields }]).lineFor("1234567"),
      ];
    },
  },
  "release subjects": {
    sample: "§chore(release): §v1.2.0§ [skip ci]§",
    markup: [..."1.-(", "1.2.0 ", "1.2.0-", "release"],
    parse: (text) => releasePatterns([text]),
  },
  fields: {
    sample: "§seve§rity§=§high",
    markup: [..."=.-\t", "__proto__"],
    parse: (text) => fieldsFrom([text, text], { mayBeEmpty: false }),
  },
  "hooks in JSON": {
    sample:
      '§{ "hooks": { "Stop": [§"ledgerline agent a"] }, "hooksConfig": { "disabled": [§1] }, "simple-git-hooks": { "a": [§1] } }',
    markup: [...JSON_MARKUP, '{"toString":1},'],
    longest: WITH_TREE,
    parse: (text) =>
      [".gemini/settings.json", ".claude/settings.json", "package.json"].map((path) => hooksKeptBy(path, text)),
  },
  "hooks in scripts and TOML": {
    sample: "§sh ledgerline§ hook commit-msg\n§[features§]\nhooks = false",
    markup: [..."[]#", "[§]", "\n[a]", "\n ", ",features={", "ledgerline hook "],
    parse: (text) => [".codex/config.toml", ".husky/a"].map((path) => hooksKeptBy(path, text)),
  },
  "a comment's text": {
    sample: "§Ask @a about `b§` at https://example.com/§\n```\n§\n```\n",
    markup: [...MARKDOWN, ..."@:_.", "](", "` ``", "`a", "www.", "http://", "\n/a"],
    longest: 30_000,
    parse: (text) => [inlineText, quotedText].map((escaped) => inertMarkdown(escaped(text))),
  },
  messages: {
    sample:
      "Fix§ it\n\nThis line of prose is so long that no further word fits on its end, see\n§Ledger: INC-A§\nRFC: 1§\n",
    markup: [..."#:,-", "\nLedger: ", "\nk: ", "\n a", "A-1 ", `\n${"word ".repeat(14)}`, "revert "],
    parse: (text) => [
      ledgerLineOf(fieldsOf(text)),
      markersOf(fieldsOf(text)),
      withLines(withoutFields(text, "ledger"), ["Ledger: none"]),
      messageSignals(titleOfSubject(text.split("\n", 1).join()), text),
    ],
  },
  entries: {
    sample: "---\nid: INC-A\ndate: 2026-01-01\ntitle: A§\n§---\n§",
    markup: YAML,
    longest: WITH_TREE,
    parse: (text) => valueOr(readEntry("a/INC-A.md", text)),
  },
  config: {
    sample: "branches: [main§]\nledger:\n  dir: a§\n§",
    markup: YAML,
    longest: WITH_TREE,
    parse: (text) => valueOr(readConfig(text)),
  },
  index: {
    sample: `${writeIndex([])}§| [§A-1](a.md) | a§ |\n`,
    markup: [..."|[]\\", "\n| a"],
    parse: (text) => [staleRows(text, writeIndex([])), mergeIndex("", text, `${text}|`)],
  },
  kernel: {
    sample: "---\nversion: 1.0.0§\n---\n## I1. A§\n\n- Status: §accepted\n",
    markup: [...MARKDOWN, "I1 "],
    longest: WITH_TREE,
    parse: (text) => [readKernel(text), readRfc(1, "rfcs/0001-a.md", text)],
  },
  atoms: {
    sample: "## Must§ not\n- Lose§ a row.\n\nPrefer §a over b.\n",
    markup: [...MARKDOWN, "Never ", " over ", ". "],
    longest: WITH_TREE,
    parse: (text) => {
      const rule = readRule(text);
      return rule && atomsOf(rule);
    },
  },
  guards: {
    sample:
      "---\npaths: [db§]\nenforce:\n  - forbid: edit§\n    exceptions: true\n  - require-text: 'a§'\n    in: a§\n    catches: [b]\n---\n",
    markup: [...YAML, ",add", "\n  - verify: a"],
    longest: WITH_TREE,
    parse: readRule,
  },
  exceptions: {
    sample: "DROP /* ledgerline-allow§ a: §it is empty */",
    markup: [..."-:*", "*/", "ledgerline-allow a "],
    parse: (text) => reasonOnLine({ name: "a" }, { text, above: text }),
  },
  globs: {
    sample: "§src/{a,b§}/**/[a-z§]*.ts§",
    markup: [..."*?[{(,/\\!“", "{a,b}", "{a,§}", "**/", "*a", "**/a/", "+(§)", "[[:", "”, “"],
    longest: WITH_TREE,
    parse: (text) => [
      matchesPath([text], `src/a/${"a/".repeat(40)}${"a".repeat(60)}`),
      matchesPath([text], "src/a/a.ts"),
      reachesInto([text], "src"),
    ],
  },
  paths: {
    sample: "src/§a§.ts",
    markup: [..."/.é", "a/", "test_"],
    parse: (text) => matchesPath(["**/a/**/*.js", "*test_*_*.py", "src/**/[a-z]*.ts", "!**/{b,c}/**"], text),
  },
  patterns: {
    sample: "§(?i)^\\s*DROP§ [[:alpha:]§]+(?P<a>b|c§)\\z",
    markup: [..."[(\\|{/", "(§)", "(?:a|§)", ".*", "(?i)", "(?#", "\\Q", "\\p{", "[:", "\\n"],
    longest: LIMITS.patternLength - 100,
    parse: (text) =>
      [{}, { wholeFile: true }].map((options) => [
        patternDoubt(text, options),
        patternsSchema("a", options).safeParse(text).success && compilePattern(text, options).test(""),
      ]),
  },
  "shell commands": {
    sample: '§cd a && A=1 sudo §git commit -m "a§" §| cat <<EOF\n$(b)§\nEOF',
    markup: [
      ..."'\"`\\(/",
      "$(§)",
      "(§)",
      "$[§]",
      "a;",
      "a|",
      "cd a;",
      "env ",
      "eval ",
      "find -exec ",
      "-n",
      "export a;",
    ],
    longest: WITH_TREE,
    parse: (text) => [
      gitCallsIn(simpleCommandsIn(text)),
      simpleCommandsIn(text, "powershell"),
      forbidCommand.refuses?.("^terraform destroy", text),
    ],
  },
  PowerShell: {
    sample: `§$env:A = §'1'; & git§ commit -m "a§" 2>$null §| Out-Null`,
    markup: [..."'\"`;&>{", "@'\n", "<#", "$(§)", "${", "$a=", "$a", "\n "],
    parse: (text) => [isPowerShell(text, "win32"), powerShellAsBash(text)],
  },
  "command wrappers": {
    sample: "§exec §-- §tool§@6 a",
    markup: ["-a ", "-p ", "-c ", "-exec ", "workspace ", ..."-@="],
    parse: (text) => ["sudo", "pnpm", "yarn", "uv", "mise", "find"].map((name) => startedBy(name, text.split(" "))),
  },
  payloads: {
    sample:
      '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":["git",§1],"file_path":"a§","edits":[§{"new_string":"a"}]}}',
    markup: ["[§]", "1,", '{"toString":1},', "null,"],
    parse: (text) => {
      const payloads = ["Bash", "Edit", "apply_patch"].map((tool) => ({ ...jsonOf(text), tool_name: tool }));
      return AGENTS.flatMap(({ hooks }) => [jsonOf(text), ...payloads].map((payload) => hooks?.read(payload)));
    },
  },
  patches: {
    sample: "*** Begin Patch\n§*** Update File: a§\n@@ a\n a\n-a§\n+b\n*** End Patch\n",
    markup: ["\n a", "\n+a", "\n@@", "\n@@\n-a\n+b\n", "\n*** Add File: a", "*** "],
    parse: (text) => patchEdits(text).map(({ hunks }) => hunks && patchedText("a\n".repeat(300), hunks)),
  },
  "JSON settings": {
    sample: '{§\n  "servers": { "a": [§1] },\n  "hooks": { "Stop": [§{ "hooks": [] }] }\n}\n§',
    markup: JSON_MARKUP,
    longest: WITH_TREE,
    parse: (text) => {
      const hooks = AGENTS.find(({ name }) => name === "claude")?.hooks;
      const { rewrite } = mcpInJson("a.json", "servers");
      return [
        hooks?.problemIn(text),
        rewrite(rewrite(text, true), false),
        hooks?.rewriteSettings(text, "claude", true),
      ];
    },
  },
  "TOML settings": {
    sample: '§[servers.§docs]\ncommand = "docs"\n',
    markup: [..."[.'", "\n# >>> ledgerline", "\n# <<< ledgerline"],
    parse: (text) => mcpInToml("a.toml", "servers").rewrite(text, true),
  },
  "marked blocks": {
    sample: "# A\n§\n<!-- >>> ledgerline -->\n§\n<!-- <<< ledgerline -->\n",
    markup: ["`", "\n```", "<!--", "\n```\n<!-- >>> ledgerline -->\n<!-- <<< ledgerline -->\n```"],
    parse: (text) => withBlock(text, "a", "html"),
  },
  "YAML edits": {
    sample: "---\ntitle: A§ # a\nfrom: [a§]\nenforce:\n  - forbid: edit§\n---\n",
    markup: YAML,
    longest: WITH_TREE,
    parse: (text) =>
      replaceInField(appendToField(withFields(text, { title: "B" }), "from", ["b"]), "enforce", 0, [{ verify: "a" }]),
  },
  JavaScript: {
    sample: "§const a = [§1, `b§`, <p>c§</p>];",
    markup: [..."`/<", "(§)", "[§]", "a+", "1,", "/**/", "<a>§</a>", "a=>"],
    longest: WITH_TREE,
    parse: comparing("tsx"),
  },
  CSS: {
    sample: "§a > b§ { color: §#FFF; }",
    markup: [...'"(,0', "a{§}", "(§)", "/*", "//", "#{§}", "a:b;"],
    longest: WITH_TREE,
    parse: comparing("scss"),
  },
  YAML: { sample: "a: §b\nc:\n  - d§\n", markup: YAML, longest: WITH_TREE, parse: comparing("yaml") },
  GraphQL: { sample: "query { a(b: §1) §}", markup: [...'"#,\\', '"""', "{a§}"], parse: comparing("graphql") },
  "GitLab pipelines": {
    sample:
      "include: [a§.yml]\n.a: &a\n  rules: [{ if: $A§ }]\nb:\n  extends: [§.a]\n  script: [!reference [.a, rules], §c]\n",
    markup: [...YAML, "*", "{toString: 1},", "b,", "*a,", "!reference [b, script],"],
    longest: WITH_TREE,
    parse: (text) =>
      inspectWiring(
        {
          read: (path) => (path === PIPELINE_PATH ? text : undefined),
          filesUnder: () => ["a".repeat(60)],
        },
        ["main"],
      ),
  },
  orchestrator: {
    sample: "§Tracker: §a§b\n\n| Role | Runtime | Model | Effort |\n|-|-|-|-|\n| a§ | b | c | d |§\n",
    markup: [...MARKDOWN, "_", "\n|a|b|c|d|"],
    longest: WITH_TREE,
    parse: readOrchestrator,
  },
  "Markdown lessons": {
    sample: "§### A-1 — a§ · superseded by §A-2\n§\n### A-2: b\n\n- Date: 2026-01-01§\n",
    markup: [...MARKDOWN, ..."(·—:", "A-1 ", "2026-01-01 "],
    longest: WITH_TREE,
    parse: importing("a.md"),
  },
  "listed lessons": {
    sample: "| ID | Title | Status |\n|-|-|-|\n| A-1 | a§ | §fixed |\n\n- A-2: §b\n- A-3: c\n",
    markup: [..."*`[|(:", "\n- a", "A-1 "],
    longest: WITH_TREE,
    parse: importing("a.md"),
  },
  "CSV lessons": {
    sample: "§Title,Date,Notes\na§,2026-01-01§,§b\n",
    markup: [...',;"', "\na,,", "\u001b["],
    longest: WITH_TREE,
    parse: importing("a.csv"),
  },
  "JSON lessons": {
    sample: '[§{ "title": "a§", "date": "2026-01-01", "notes": [§1] }]',
    markup: [...JSON_MARKUP, '{"title":"a"},'],
    longest: WITH_TREE,
    parse: importing("a.json"),
  },
  columns: {
    sample: "§Title§,Created§ at,Notes\nA-1§,§25 mars 2026,§b",
    markup: [..."*_(`", "aA", ",a", ",date", "\na,1", "A-1 "],
    longest: WITH_TREE,
    parse: (text) => {
      const [header = [], ...rows] = text.split("\n").map((line) => line.split(","));
      return [{}, { title: ["Notes"] }].map((chosen) => columnQuestion("export", header, rows, chosen));
    },
  },
  dates: {
    sample: "§3§ March§ 2026§",
    markup: [...DATES, "3 de ", "3-mars-", "listopad ", "2026年"],
    parse: (text) =>
      [dayByLanguage, dayIn, dayInField, impossibleDayIn, monthStartIn, withoutDay].map((read) => read(text)),
  },
  "other tools' rules": {
    sample: "---\nglobs: a§\n§---\n| Rule | Trigger | File |\n|-|-|-|\n| a§ | b | a.md |\n",
    markup: [..."*`[|,{'\"", "\n| a"],
    longest: WITH_TREE,
    parse: (text) => [convertRule("cursor", text, []), readTriggerRows(text)],
  },
  "JUnit reports": {
    sample: '<testsuite>§<testcase classname="a.§B" name="c§"><failure>§</failure></testcase></testsuite>',
    markup: [..."<&(.[", "<a>§</a>", "&amp;", "\u001b[", '<testcase name="a"/>'],
    parse: (text) => junitResultsOf(readJunitCases(text) ?? [], "a/B.java", ""),
  },
  "test output": {
    sample: "FAIL §a.test.ts\nError: §1 is not 2 (3 ms)§\n",
    markup: [..."1./-", "\u001b[", "\nError"],
    parse: (text) => failureExcerpt(text),
  },
  secrets: {
    sample: "§A key: §",
    markup: ["ghp_", "sk-", "xoxb-1", "-----BEGIN PRIVATE KEY-----\n", "github_pat_", "glpat-", "[1;"],
    parse: (text) => [matchSecrets(text), withoutSecrets(text)],
  },
};

/** The sample with a text at one of its places. */
export function filledSample({ sample }: Parser, place = -1, text = ""): string {
  let at = 0;
  return sample.replaceAll("§", () => (at++ === place ? text : ""));
}

/** The sample with one piece repeated or nested at one place, to about this length. */
export function pumpedText(parser: Parser, piece: string, place: number, length = parser.longest ?? LONGEST): string {
  const halves = piece.split("§").map((half) => half.repeat(length / piece.length));
  return filledSample(parser, place, halves.join("1"));
}

/** Each piece of a parser's markup, and plain text, at each place of its sample. */
export function pumpsOf({ sample, markup }: Parser): { piece: string; place: number }[] {
  const places = [...sample.matchAll(/§/g)].map((_, place) => place);
  return [..." \na", ...markup].flatMap((piece) => places.map((place) => ({ piece, place })));
}
