import type { Finding } from "../../core/checks/finding.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { rulesIn } from "../../core/model/rules/rulebook.ts";
import { loadPacks } from "../../core/store/packs/load-packs.ts";
import type { PackManifest } from "../../core/store/packs/manifest.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import type { Snapshot } from "../../core/store/snapshot.ts";
import { commandsOf } from "../../core/verify/choose-commands.ts";
import { byText, counted, someOf, unique } from "../../lib/base/text.ts";

type Act = "added" | "changed" | "removed";

/** What adding, updating or removing a pack does. `pack add`, `pack update` and `report` all show this. */
export interface PackChange {
  name: string;
  /** With `#REF`, if the pack follows one. */
  source: string;
  /** The source's commits. Null where there was, or is, no pack. */
  from: string | null;
  to: string | null;
  rules: { name: string; title: string; change: Act }[];
  entries: { id: string; change: Act }[];
  /** Every `verify` command of the pack, after the change. */
  commands: { rule: string; command: string; isNew: boolean }[];
  /** What the added and changed rules object to in today's files. */
  violations: { rule: string; path: string; line: number | null }[];
}

export function sourceText({ source, ref }: Pick<PackManifest, "source" | "ref">): string {
  return ref === undefined ? source : `${source}#${ref}`;
}

function changedFiles(before: PackManifest | undefined, after: PackManifest | undefined): [string, Act][] {
  const [old, now] = [before?.files ?? {}, after?.files ?? {}];
  return unique([...Object.keys(old), ...Object.keys(now)])
    .sort(byText)
    .filter((file) => old[file] !== now[file])
    .map((file) => [file, old[file] === undefined ? "added" : now[file] === undefined ? "removed" : "changed"]);
}

/** Compares the packs in `names` between two snapshots. `scan` finds some rules' violations in the later one. */
export async function loadPackChanges(
  sides: readonly [before: Snapshot, after: Snapshot],
  names: readonly string[],
  scan: (rules: AgentDocument[]) => Promise<Finding[]>,
): Promise<PackChange[]> {
  if (names.length === 0) return [];
  const loaded = await Promise.all(
    sides.map(async (side) => ({ packs: await loadPacks(side, names), rules: rulesIn(await loadRules(side, [])) })),
  );
  const changeOf = async (name: string): Promise<PackChange[]> => {
    const [before, after] = loaded.map(({ packs }) => packs.find((pack) => pack.name === name)?.manifest);
    const [oldRules = [], newRules = []] = loaded.map(({ rules }) => rules.filter(({ pack }) => pack === name));
    const manifest = after ?? before;
    if (!manifest) return [];
    const files = changedFiles(before, after);
    const titles = new Map([...oldRules, ...newRules].map((rule) => [rule.name, rule.title]));
    const rules = files.flatMap(([file, change]) => {
      const rule = `${name}/${file.slice("rules/".length, -".md".length)}`;
      return file.startsWith("rules/") ? { name: rule, title: titles.get(rule) ?? rule, change } : [];
    });
    const fresh = new Set(rules.map((rule) => rule.name));
    const known = new Set(commandsOf(oldRules).map(({ command }) => command));
    const found = await scan(newRules.filter((rule) => fresh.has(rule.name)));
    return [
      {
        name,
        source: sourceText(manifest),
        from: before?.commit ?? null,
        to: after?.commit ?? null,
        rules,
        entries: files.flatMap(([file, change]) =>
          file.startsWith("entries/") ? { id: `${name}/${idOfPath(file)}`, change } : [],
        ),
        commands: commandsOf(newRules).map(({ rule, command }) => ({
          rule: rule.name,
          command,
          isNew: !known.has(command),
        })),
        violations: found.flatMap((finding) =>
          finding.code === "rule-violated"
            ? { rule: finding.rule.name, path: finding.path ?? "", line: finding.line ?? null }
            : [],
        ),
      },
    ];
  };
  return (await Promise.all(names.map(changeOf))).flat();
}

const MOST_VIOLATIONS = 20;

/** A change as a heading and plain lines. `code` marks text that came from the source or from a file's name. */
export function packChangeLines(change: PackChange, code = (text: string): string => text): [string, ...string[]] {
  const { name, source, from, to, rules, entries, commands, violations } = change;
  const commits = unique([from, to].flatMap((commit) => commit?.slice(0, 10) ?? [])).join(" → ");
  const entryLines = (["added", "changed", "removed"] as const).flatMap((act) => {
    const ids = entries.flatMap(({ id, change: done }) => (done === act ? code(id) : []));
    return ids.length > 0 ? `${act} ${counted(ids.length, "entry", "entries")}: ${someOf(ids)}` : [];
  });
  const more = violations.length - MOST_VIOLATIONS;
  const violationLines = violations
    .slice(0, MOST_VIOLATIONS)
    .map(
      ({ rule, path, line }) => `violated today: ${code(rule)} in ${code(line === null ? path : `${path}:${line}`)}`,
    );
  return [
    `${to === null ? "Removed pack" : from === null ? "New pack" : "Pack"} ${code(name)}, from ${code(source)} (${commits})`,
    // The commands come first, since a long report is cut at its end.
    ...commands.map(
      ({ rule, command, isNew }) => `${isNew ? "will run" : "still runs"}, for ${code(rule)}: ${code(command)}`,
    ),
    ...rules.map(
      (rule) => `${rule.change} the rule ${code(rule.name)}${rule.title === rule.name ? "" : `: ${code(rule.title)}`}`,
    ),
    ...entryLines,
    ...violationLines,
    ...(more > 0 ? [`and ${counted(more, "more violation")}, which ${code("rule scan")} lists`] : []),
    ...(violations.length > 0 ? ["Only new violations are refused."] : []),
  ];
}
