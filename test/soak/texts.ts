import { createHash } from "node:crypto";
import { entryPath, MANIFEST_PATH, rulePath } from "./state.ts";

/* Writes a state as the files that a user would have, and a message as its text. */

const label = (number) => String(number).padStart(4, "0");
const table = (title, source, columns, rows) => `# ${title}

Derived by Ledgerline from ${source}, which are the authority. This file is not: do not edit it.

<!-- prettier-ignore -->
${[columns, ["---", "---", "---"], ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("")}`;

/** Ways to write one document that the contract calls no edit. */
export const LAYOUTS = [
  (text) => text,
  (text) => text.replaceAll("\n", "\r\n"),
  (text) => `\ufeff${text}`,
  (text) => text.replace(/^(title|version): (.*)/m, '$1: "$2"'),
  (text) => text.replaceAll(", and ", ",\nand "),
  (text) => text.replace(/^- /gm, "* ").replaceAll("_", "*"),
];

const PATTERNS = {
  "forbid-text": String.raw`DROP\s+TABLE`,
  "forbid-match": String.raw`catch \(\w+\) \{\s*\}`,
  "require-text": String.raw`^\s*test\(`,
};

/** A line's kind is the kind of guard whose pattern matches it. A plain one comes close to all three. */
const LINES = {
  plain: (serial) => [`drop(table${serial}); // no test(${serial}) for catch (e) { log }`],
  "forbid-text": (serial) => [`DROP  TABLE t${serial};`],
  "forbid-match": (serial) => [`try { run(); } catch (e${serial}) {`, "}"],
  "require-text": (serial) => [`test("keeps ${serial}", run);`],
};

function lineText({ kind, serial, indent, allow }) {
  const lines = LINES[kind](serial);
  const comment = allow && `// ledgerline-allow ${allow.rule}:${allow.hasReason ? " it is scratch data" : ""}`;
  // A comment inside the braces would end the match.
  if (allow?.isAbove || (allow && lines.length > 1)) lines.unshift(comment);
  else if (allow) lines[0] += ` ${comment}`;
  return lines.map((line) => `${" ".repeat(indent)}${line}\n`).join("");
}

/** Most of a file is its own and never changes, so that a rename is plain to see. */
function fileText(key, { lines }) {
  const own = Array.from(
    { length: 16 },
    (_, at) => `// Part ${at} of file ${key}, which no other file has a copy of.\n`,
  );
  return [own.join(""), ...lines.map(lineText)].join("\n");
}

function entryText(id, { story, layout, redacts }) {
  const body = `It broke in _way ${story}_, and we fixed it.\n\n- One cause\n- Another\n`;
  const relation = redacts ? `redacts: [${redacts}]\n` : "";
  return LAYOUTS[layout](`---\nid: ${id}\ndate: 2026-12-01\ntitle: Incident ${id}\n${relation}---\n\n${body}`);
}

function kernelText({ major, sections, layout }) {
  const parts = Object.entries(sections).map(
    ([name, words]) =>
      `${name === "preamble" ? "# Invariants" : `## ${name}. A rule`}\n\nIt says _${words}_, and it holds.\n`,
  );
  return LAYOUTS[layout](`---\nversion: ${major}.0.0\n---\n\n${parts.join("\n")}`);
}

function rfcText(number, { status, names }) {
  const head = number % 2 === 0 ? `---\nstatus: ${status}\n---\n\n# Change` : `# Change\n\n- Status: ${status}`;
  return `${head}\n\nIt changes ${names.join(" and ") || "the wording"}, and leaves I10 and API1 alone.\n`;
}

function ruleText(name, { folders, guards }) {
  const globs = (names) => JSON.stringify(names.map((one, at) => one + ["", "/**", "/"][(at + one.length) % 3]));
  const items = guards.map((guard) =>
    [
      `  - ${guard.kind}: ${guard.acts ? `[${guard.acts.join(", ")}]` : `'${PATTERNS[guard.kind]}'`}\n`,
      guard.in ? `    in: ${globs(guard.in)}\n` : "",
      guard.warns ? "    level: warn\n" : "",
      guard.exceptions ? "    exceptions: true\n" : "",
    ].join(""),
  );
  return `---\ntitle: ${shortName(name)}\ntrigger: Any work\npaths: ${globs(folders)}\nenforce:\n${items.join("")}---\n\nKeep to it.\n`;
}

/** A file's second checksum is read only where the first differs, and nothing here reformats a pack. */
function manifestText(_, { commit, rules }) {
  const files = Object.entries(rules).map(([name, rule]) => {
    const checksum = createHash("sha256").update(ruleText(name, rule)).digest("hex").slice(0, 16);
    return [`rules/${shortName(name)}.md`, `${checksum} ${checksum}`];
  });
  const manifest = {
    format: 1,
    source: "../rules",
    commit: String(commit).padStart(40, "a"),
    files: Object.fromEntries(files),
  };
  return `${JSON.stringify(manifest, undefined, 2)}\n`;
}

const shortName = (name) => name.replace("org/", "");
const entryName = (id, entry) => entryPath(id, entry).replace("ledger/", "");
const sortedItems = (group) => Object.entries(group).sort(([one], [other]) => (one < other ? -1 : 1));

const configText = ({ mayDecide, bots, moreBranches, warns, style, index }) =>
  `${warns ? "mode: warn\n" : ""}branches: ${JSON.stringify(["main", "release/*", ...moreBranches])}\n${index ? `ledger:\n  index: ${index}\n` : ""}merges:\n${style ? `  style: ${style}\n` : ""}  exemptAuthors: [${bots.join(", ")}]\nagents:\n  mayDecide: ${mayDecide}\n`;

const rfcPath = (number) => `rfcs/${label(number)}-change.md`;

function installedFiles({ config, settings, entries, rules }) {
  const entryRows = sortedItems(entries)
    .filter(([, { isIndexed }]) => isIndexed)
    .map(([id, entry]) => [`[${id}](${entryName(id, entry)})`, "pending", `Incident ${id}`]);
  const ruleRows = sortedItems(rules).map(([name]) => [
    shortName(name),
    "Any work",
    `[${rulePath(name)}](${rulePath(name).replace(".agents/", "")})`,
  ]);
  const index = ["ledger/RULES.md", table("Rules", "the ledger's entries", ["Entry", "Status", "Rule"], entryRows)];
  // Before the install, an index comes only with a backported entry.
  if (!config) return entryRows.length > 0 ? [index] : [];
  return [
    [".ledgerline/config.yml", configText(settings)],
    [".agents/rules.md", table("Rule triggers", "the rule documents", ["Rule", "Trigger", "File"], ruleRows)],
    index,
  ];
}

const written = new WeakMap();

/** An item never changes, so its text is made once. */
function textOf(write, key, item) {
  if (!written.has(item)) written.set(item, write(key, item));
  return written.get(item);
}

/** Each path, with its text. */
export function filesOf(state) {
  const each = (group, place, write) =>
    Object.entries(group).map(([key, item]) => [place(key, item), textOf(write, key, item)]);
  return new Map([
    ["kernel/invariants.md", textOf((_, kernel) => kernelText(kernel), "", state.kernel)],
    ...installedFiles(state),
    ...each(state.entries, entryPath, entryText),
    ...each(state.rfcs, rfcPath, rfcText),
    ...each(state.rules, rulePath, ruleText),
    ...each(state.packs, () => MANIFEST_PATH, manifestText),
    ...each(state.files, (_, { path }) => path, fileText),
  ]);
}

function lineValue(line) {
  return Array.isArray(line) ? line.join(", ") : { none: "none", sync: "none - sync", malformed: "<ID or none>" }[line];
}

export function messageText({ line, rfcs = [], allows = [], settles, waives = [] }) {
  const fields = [
    ...(line ? [`Ledger: ${lineValue(line)}`] : []),
    ...rfcs.map((number) => `RFC: ${[label(number), `RFC-${label(number)}`, number][number % 3]}`),
    ...allows.map(({ rule, hasReason }) => `Ledger-Allow: ${rule}${hasReason ? " we agreed on it" : ""}`),
    ...(settles ? [`Ledger-For: ${settles.commit.id} ${lineValue(settles.line)}`] : []),
    ...waives.map(({ commit, code }) => `Ledger-Waive: ${commit.id} ${code} it was right`),
  ];
  // The quoted lines must count for nothing.
  return `Work\n\n> Ledger: none\n> RFC: 0001\n\n${fields.map((field) => `${field}\n`).join("")}`;
}
