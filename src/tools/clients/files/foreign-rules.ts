/** In order of priority: if two tools have a rule of the same name, the earlier tool's rule keeps the name. */
export const RULE_TOOLS = ["agent", "claude", "cursor", "copilot", "windsurf", "cline", "kiro", "single"] as const;
/** "single" is one file of rules that always apply, such as .cursorrules. */
export type Tool = (typeof RULE_TOOLS)[number];

/** Where another tool's rule file is, parsed from its path. */
export interface ForeignPlace {
  tool: Tool;
  /** The folder that holds the tool's own folder; "" at the top. */
  project: string;
  /** The file's path below the rules folder, without its extension. */
  name: string;
}

const PLACES: [Tool, RegExp][] = [
  ["agent", /^(?:(.*)\/)?\.agents?\/rules\/(.+)\.(?:md|mdc|markdown)$/is],
  ["cursor", /^(?:(.*)\/)?\.cursor\/rules\/(?!ledgerline\/|(?:.*\/)?readme\.md$)(.+)\.mdc?$/is],
  ["claude", /^(?:(.*)\/)?\.claude\/rules\/(.+)\.md$/is],
  ["copilot", /^(?:(.*)\/)?\.github\/instructions\/(?!ledgerline\/)(.+)\.instructions\.md$/is],
  ["windsurf", /^(?:(.*)\/)?\.(?:windsurf|devin)\/rules\/(?!(?:.*\/)?readme\.md$)(.+)\.md$/is],
  ["cline", /^(?:(.*)\/)?\.clinerules\/(?!workflows\/|hooks\/|skills\/)(.+)\.(?:md|txt)$/is],
  ["cline", /^(?:(.*)\/)?\.cline\/rules\/(.+)\.(?:md|txt)$/is],
  ["kiro", /^(?:(.*)\/)?\.kiro\/steering\/(.+)\.md$/is],
  ["single", /^(?:(.*)\/)?\.((?:cursor|windsurf|cline)rules)$/is],
];

/** The other tools' folders, which `adapt` looks in. */
export const FOREIGN_FOLDERS = [
  ".agent/rules",
  ".cursor/rules",
  ".claude/rules",
  ".github/instructions",
  ".windsurf/rules",
  ".devin/rules",
  ".clinerules",
  ".cline/rules",
  ".kiro/steering",
];

export const SINGLE_RULE_FILES = [".cursorrules", ".windsurfrules", ".clinerules"];

/** The folder of rules of any tool, whether `import` can read it or not. New tools keep to this form. */
export const ANY_RULE_FOLDER = /\.(?:[a-z][\w-]{0,40}\/rules|github\/instructions|kiro\/steering|clinerules)/.source;

/** The rules that `import` can't read, given the names at the top of a workspace. Not all of these places exist. */
export function unreadRulePlaces(names: readonly string[]): string[] {
  const hidden = names.filter((name) => /^\.(?!agents$)[a-z]/.test(name));
  return [
    ...hidden.map((name) => (name.endsWith("rules") ? name : `${name}/rules`)),
    ".github/copilot-instructions.md",
    ".junie/guidelines.md",
  ].filter((path) => !FOREIGN_FOLDERS.includes(path) && !SINGLE_RULE_FILES.includes(path));
}

export function foreignPlaceOf(path: string): ForeignPlace | undefined {
  for (const [tool, pattern] of PLACES) {
    const [, project = "", name] = pattern.exec(path) ?? [];
    if (name !== undefined) return { tool, project, name };
  }
  return undefined;
}

/** If the path is that of a trigger table (.agents/rules.md), the project that it belongs to. */
export function projectOfTable(path: string): string | undefined {
  const match = /^(?:(.*)\/)?\.agents?\/rules\.md$/is.exec(path);
  return match ? (match[1] ?? "") : undefined;
}
