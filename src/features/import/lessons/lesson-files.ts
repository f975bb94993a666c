import { join, normalize, sep } from "node:path";
import { type Failure, usageError } from "../../../lib/base/errors.ts";
import type { Problem } from "../../../lib/base/result.ts";
import { listFiles, readStat } from "../../../lib/system/read.ts";
import { type ImportSource, readSourceText } from "../source-text.ts";
import { dayInField } from "./dates/dates.ts";
import type { Remark } from "./lesson.ts";
import { MARKDOWN_FILE, RECORD_FILE } from "./read-source.ts";

/** The files of a source, by their paths as the user would type them. */
export interface LessonFiles {
  isFolder: boolean;
  texts: Map<string, string>;
  places: Map<string, string>;
  unread: Remark[];
}

export function refusal(path: string, { line, cause }: Problem): Failure {
  return usageError(`${path}:${line}: ${cause}${cause.includes("\n") ? "\n" : " "}Nothing was written.`);
}

/** Why a file in a folder is skipped, judging by its name alone. Undefined if it should be read. */
function skipReason(name: string, all: readonly string[]): string | undefined {
  if (!MARKDOWN_FILE.test(name) && !RECORD_FILE.test(name))
    return "Its name does not end in .md, .yaml or .json. If it holds incidents, import it by its own name.";
  if (!dayInField(name) && /(?:^|[/_.-])templates?(?:\.\w+$|\/)|(?:^|\/)_?template|yyyy/i.test(name))
    return "It is a template.";
  const [, folder, isIndex] = /^(.*\/)?(_?(?:readme|index|contributing|changelog|license)\.\w+$)?/i.exec(name) ?? [];
  if (!isIndex) return undefined;
  // A README or index that is a subfolder's only page is probably the incident itself.
  const isAlone =
    folder && !all.some((other) => other !== name && other.startsWith(folder) && MARKDOWN_FILE.test(other));
  return isAlone ? undefined : "It is about the folder.";
}

/** The files of a folder, or the file itself. `name` is the part of its path that says what kind of file it is. */
function filesOf({ typed, place }: ImportSource): { name: string; path: string; file: string }[] {
  if (!readStat(place)?.isDirectory())
    return [{ name: normalize(typed).replaceAll(sep, "/"), path: typed, file: place }];
  const isShown = (name: string): boolean => !name.startsWith(".") && name !== "node_modules";
  const names = listFiles(place, isShown).filter(isShown);
  return names.map((name) => ({ name, path: join(typed, name), file: join(place, name) }));
}

/** Several files are read as a folder that holds only them. */
export function readLessonFiles(sources: readonly ImportSource[]): LessonFiles {
  const isFolder = sources.length > 1 || sources.some(({ place }) => readStat(place)?.isDirectory());
  const files: LessonFiles = { isFolder, texts: new Map(), places: new Map(), unread: [] };
  const listed = sources.flatMap(filesOf);
  const names = listed.map(({ name }) => name);
  for (const { name, path, file } of listed) {
    const message = isFolder && (readStat(file)?.isFile() ? skipReason(name, names) : "It is a link.");
    if (message) {
      files.unread.push({ kind: "skipped", path, message });
      continue;
    }
    const text = readSourceText(file);
    if (!text.ok) throw refusal(path, text.problem);
    files.texts.set(path, text.value);
    files.places.set(path, file);
  }
  return files;
}
