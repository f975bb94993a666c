import { join } from "node:path";
import { LAUNCHER_PATH } from "../../../core/model/config/paths.ts";
import { type Rulebook, readRulebook } from "../../../core/model/rules/rulebook.ts";
import { unique } from "../../../lib/base/text.ts";
import { hiddenLines } from "../../../lib/formats/markdown/hidden-lines.ts";
import { withoutBlock } from "../../../lib/formats/marked-block.ts";
import { readProjectText, readStat, realPath } from "../../../lib/system/read.ts";
import type { SettingsProblem } from "../../../tools/clients/agent.ts";
import { AGENTS_FILE, agentsBlock, withAgentsBlock } from "../../../tools/clients/files/agents-block.ts";
import { toolRuleEdits, workingToolRules } from "../../../tools/clients/files/rule-files.ts";
import { skillFileEdits } from "../../../tools/clients/files/skill-files.ts";
import { AGENTS, agentsNamed } from "../../../tools/clients/registry.ts";
import type { Obstacle } from "../doctor/obstacles.ts";
import { blockEdit, type FileEdit, wholeFileEdit } from "./file-edits.ts";

const IMPORT = `@${AGENTS_FILE}`;

/**
 * CLAUDE.md and the like are often symlinks to each other. Each real file is edited once, and AGENTS.md must not import
 * itself.
 */
function planImports(root: string, agents: readonly string[]): FileEdit[] {
  const wanted = new Map<string, { path: string; imports: boolean; note?: string }>();
  for (const { name, importingFile: path, importNote: note, needsNoImportingFile } of AGENTS) {
    if (path === undefined) continue;
    const place = realPath(join(root, path));
    const isNeeded = !needsNoImportingFile || [path, `.${name}/${path}`].some((one) => readStat(join(root, one)));
    if (!wanted.get(place)?.imports) wanted.set(place, { path, note, imports: agents.includes(name) && isNeeded });
  }
  wanted.delete(realPath(join(root, AGENTS_FILE)));
  return [...wanted.values()].map(({ path, imports, note }) => {
    const own = imports ? withoutBlock(readProjectText(root, path) ?? "", "html").split("\n") : [];
    const hidden = hiddenLines(own);
    const importsAlready = own.some((line, at) => !hidden[at] && /(?:^|\s)@(?:\.\/)?AGENTS\.md/.test(line));
    const why = `imports ${AGENTS_FILE}`;
    if (!imports || importsAlready) return blockEdit(path, "html", undefined, why);
    return { path, why, rewrite: (text = "") => withAgentsBlock(text, note ? `${IMPORT}\n\n${note}` : IMPORT) };
  });
}

/** The edits to every file that coding agents read. An undefined `book` removes our part of them. */
export function listAgentFileEdits(root: string, agents: readonly string[], book: Rulebook | undefined): FileEdit[] {
  const rewrite = (text = ""): string => (book ? withAgentsBlock(text, agentsBlock(book, text)) : text);
  return [
    book ? { path: AGENTS_FILE, why: "a marked block", rewrite } : blockEdit(AGENTS_FILE, "html", undefined),
    ...planImports(root, agents),
    ...skillFileEdits(root, book, agents).map(([path, text]) => wholeFileEdit(path, text)),
    ...AGENTS.flatMap(({ name, hooks }): FileEdit[] => {
      if (!hooks) return [];
      const wanted = agents.includes(name);
      const why = wanted ? "our hooks, beside yours" : "takes our hooks out";
      return [
        {
          path: hooks.settingsPath,
          why,
          isRemoval: !wanted,
          rewrite: (text) => hooks.rewriteSettings(text, name, wanted),
        },
      ];
    }),
    ...[...toolRuleEdits(book ?? readRulebook(new Map()), agents, workingToolRules(root))].map(([path, text]) =>
      wholeFileEdit(path, text),
    ),
  ];
}

/** Registers our MCP server with these agents, and with no other. Two agents may read one file. */
export function mcpEdits(agents: readonly string[]): FileEdit[] {
  const wantedPaths = agentsNamed(agents).map(({ mcp }) => mcp?.path);
  const byPath = new Map(AGENTS.flatMap(({ mcp }) => (mcp ? [[mcp.path, mcp]] : [])));
  return [...byPath.values()].map(({ path, rewrite }) => {
    const wanted = wantedPaths.includes(path);
    return {
      path,
      why: wanted ? "our MCP server" : undefined,
      isRemoval: !wanted,
      rewrite: (text) => rewrite(text, wanted),
    };
  });
}

function settingsObstacle(name: string, path: string, problem: SettingsProblem | undefined): Obstacle[] {
  if (problem === "switched off") return [{ cause: `${path} switches our hooks off.`, fix: "Take that setting out." }];
  if (problem === "rejected")
    return [{ cause: `${path} has a comment, so ${name} rejects the whole file.`, fix: "Take the comment out." }];
  if (problem !== "unreadable") return [];
  const cause = `${path} can't be read as settings, so it is left alone, and ${name} has no hooks.`;
  return [{ cause, fix: `Fix it, and run "${LAUNCHER_PATH} adapt --apply" again.` }];
}

/** Settings that we leave alone, and that keep our hooks from running. */
export function findAgentObstacles(root: string, agents: readonly string[]): Obstacle[] {
  const read = (path: string): string => readProjectText(root, path) ?? "";
  return agentsNamed(agents).flatMap(({ name, hooks, hookSwitchPaths = [], agentsFileLimit: limit }): Obstacle[] => {
    // Our block needs about 1 KiB even when it lists no rule.
    if (limit && Buffer.byteLength(withoutBlock(read(AGENTS_FILE), "html")) > limit.bytes - 1024)
      return [{ cause: limit.cause, fix: "Move some of its text into rules." }];
    if (!hooks) return [];
    const switches = hookSwitchPaths.filter((path) => hooks.problemIn(read(path), path) === "switched off");
    return [hooks.settingsPath, ...switches].flatMap((path) =>
      settingsObstacle(name, path, hooks.problemIn(read(path), path)),
    );
  });
}

/** Advice for the agents that are set up now and were not in `before`. */
export function agentAdvice(agents: readonly string[], before: readonly string[]): string[] {
  const added = agentsNamed(agents).filter(({ name }) => !before.includes(name));
  return unique(added.flatMap(({ advice }) => advice?.(agents) ?? []));
}
