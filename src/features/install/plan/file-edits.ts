import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type ParseError, parse as parseJson } from "jsonc-parser";
import { spliceText } from "../../../lib/base/bytes.ts";
import { Failure, usageError } from "../../../lib/base/errors.ts";
import { decodeText, unixText } from "../../../lib/base/text.ts";
import { type CommentStyle, withBlock, withoutBlock } from "../../../lib/formats/marked-block.ts";
import { sameYaml } from "../../../lib/formats/yaml/yaml.ts";
import { pathWithin, readBytes, realPath, resolveInProject } from "../../../lib/system/read.ts";
import { itemOf, type PlanItem, planFile } from "./steps.ts";

/** An edit to our part of a file, which may also hold the owner's text. */
export interface FileEdit {
  path: string;
  why?: string;
  executable?: boolean;
  executableIfNew?: boolean;
  /** True if the edit only removes something. A file that links outside the project is then skipped, not refused. */
  isRemoval?: boolean;
  /** Maps the file's current text to its new text. Undefined, in or out, means no file. */
  rewrite: (text: string | undefined) => string | undefined;
}

/** Writes our marked block. Undefined content removes the block, and the file too if it held nothing else. */
export function blockEdit(path: string, style: CommentStyle, content: string | undefined, why?: string): FileEdit {
  const rewrite = (text: string | undefined): string | undefined => {
    if (content !== undefined) return withBlock(text ?? "", content, style);
    const rest = withoutBlock(text ?? "", style);
    return rest === "" && text !== "" ? undefined : rest;
  };
  return { path, why, rewrite, isRemoval: content === undefined };
}

/** Writes or deletes a file that holds nothing of the owner's. */
export function wholeFileEdit(path: string, text: string | undefined, more: Partial<FileEdit> = {}): FileEdit {
  // Don't rewrite a file that differs only in line ends or, for JSON, in whitespace.
  const normalize = (some: string): string => (path.endsWith(".json") ? some.replace(/\s/g, "") : unixText(some));
  const stays = (now: string | undefined): boolean =>
    !more.executable && now !== undefined && text !== undefined && normalize(now) === normalize(text);
  return { path, rewrite: (now) => (stays(now) ? now : text), isRemoval: text === undefined, ...more };
}

/** Writes a JSON file of ours, unless it differs only in layout, escapes or key order. */
export function jsonEdit(path: string, text: string | undefined, { afresh = false } = {}): FileEdit {
  const isSame = (now: string | undefined): boolean => {
    const errors: ParseError[] = [];
    return isDeepStrictEqual(parseJson(now ?? "", errors), parseJson(text ?? "")) && errors.length === 0;
  };
  return { path, isRemoval: text === undefined, rewrite: (now) => (!afresh && isSame(now) ? now : text) };
}

/** Combines edits of the same file, since a plan reads each file only once. */
export function joinedByPath(edits: readonly FileEdit[]): FileEdit[] {
  const joined = new Map<string, FileEdit>();
  for (const edit of edits) {
    const first = joined.get(edit.path);
    const both = first && {
      ...first,
      isRemoval: first.isRemoval && edit.isRemoval,
      rewrite: (text: string | undefined) => edit.rewrite(first.rewrite(text)),
    };
    joined.set(edit.path, both ?? edit);
  }
  return [...joined.values()];
}

function rewritten({ path, rewrite }: FileEdit, text: string | undefined): string | undefined {
  try {
    return rewrite(text);
  } catch (error) {
    throw error instanceof Failure ? usageError(`Can't update ${path}: ${error.message}`) : error;
  }
}

export function planFileEdit(root: string, edit: FileEdit): PlanItem[] {
  const { path, why, isRemoval } = edit;
  if (isRemoval && pathWithin(realPath(root), realPath(join(root, path))) === undefined) return [];
  const place = resolveInProject(root, path);
  const bytes = readBytes(place);
  const before = bytes && decodeText(bytes);
  const after = rewritten(edit, before);
  const executable = edit.executable || (edit.executableIfNew && before === undefined);
  if (after === before && !executable) return [];
  if (/\.ya?ml$/.test(path) && before && after && sameYaml(before, after)) return [];
  // A script that is ours alone keeps none of its old bytes: a BOM would hide its "#!".
  const content = after === undefined ? undefined : spliceText(edit.executable ? undefined : bytes, after);
  return itemOf(path, planFile(place, content, { executable }), { why, before, after });
}
