import { packFolder } from "../../core/model/packs/names.ts";
import { loadPacks } from "../../core/store/packs/load-packs.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { counted, someOf } from "../../lib/base/text.ts";
import { addTestsJob } from "../../terminal/add-tests-job.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns, indented } from "../../terminal/paint.ts";
import { type FormatOption, print, printEither, printStderr } from "../../terminal/print.ts";
import { packChangeLines, sourceText } from "./pack-changes.ts";
import { addPack, type PackInput, updatePacks } from "./take-packs.ts";
import { type PackOutcome, removePack } from "./write-packs.ts";

const NO_PACKS = 'There are no packs. "pack add NAME ADDRESS" takes the rules of another repository.';

function outcomeText({ changes, current, modified, notes }: PackOutcome, ending: string): string {
  const parts = changes.map((change) => {
    const [heading, ...lines] = packChangeLines(change);
    return [heading, ...lines.map((line) => indented(line))].join("\n");
  });
  const rest = [
    ...(modified.length > 0 ? [`Modified in place: ${someOf(modified)}.`] : []),
    ...notes,
    ...current.map((name) => `The pack ${name} is up to date.`),
    ...(changes.length > 0 ? [ending] : []),
  ];
  return [...parts, rest.join("\n")].join("\n\n") || NO_PACKS;
}

async function tellWritten(outcome: PackOutcome, options: FormatOption): Promise<void> {
  printEither(options, outcome, () => outcomeText(outcome, "This is staged: read it, then commit."));
  const [running] = outcome.changes.flatMap(({ commands }) => commands);
  await addTestsJob(running && `${packFolder(running.rule.replace("/", "/rules/"))}.md`);
}

export async function add(name: string, source: string, options: PackInput & FormatOption): Promise<void> {
  await tellWritten(await addPack(await openProject(), name, source, options), options);
}

export async function update(name: string | undefined, options: FormatOption & { check?: true }): Promise<ExitCode> {
  const project = await openProject();
  const outcome = await updatePacks(project, name, options.check === true);
  if (!options.check) {
    await tellWritten(outcome, options);
    return EXIT.clean;
  }
  const command = `${toolFor(project.repository)} pack update${name ? ` ${name}` : ""}`;
  printEither(options, outcome, () => outcomeText(outcome, `Nothing was written. To update: ${command}`));
  return outcome.changes.length > 0 ? EXIT.findings : EXIT.clean;
}

export async function list(options: FormatOption): Promise<void> {
  const installed = await loadPacks((await openProject()).reader.workingTree);
  const packs = installed.map(({ name, manifest, texts, damage }) => {
    const count = (folder: string): number => [...texts.keys()].filter((file) => file.startsWith(folder)).length;
    return {
      name,
      source: manifest ? sourceText(manifest) : null,
      commit: manifest?.commit ?? null,
      project: manifest?.project ?? null,
      rules: count("rules/"),
      entries: count("entries/"),
      modified: damage.map(({ file }) => `${packFolder(name)}/${file}`),
    };
  });
  const rows = packs.map(({ name, source, commit, project, rules, entries, modified }) => [
    name,
    `${source ?? "?"}${project ? ` (${project})` : ""}`,
    commit?.slice(0, 10) ?? "?",
    `${counted(rules, "rule")}, ${counted(entries, "entry", "entries")}`,
    modified.length > 0 ? `modified: ${someOf(modified, 2)}` : "",
  ]);
  printEither(options, { packs }, () => columns(rows) || NO_PACKS);
}

export async function remove(name: string): Promise<void> {
  const notes = await removePack(await openProject(), name);
  print(`Removed the pack ${name}. This is staged.`);
  for (const note of notes) printStderr(note);
}
