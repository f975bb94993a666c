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

/** Something of ours in a file, which may also hold the owner's own words. */
export interface FileEdit {
  path: string;
  why?: string;
  executable?: boolean;
  executableIfNew?: boolean;
  /** It only takes something out, so a file that we could never have written to is passed over. */
  isRemoval?: boolean;
  /** The file's new text, from its present one. Undefined is no file. */
  rewrite: (text: string | undefined) => string | undefined;
}

/** A marked block; undefined content takes it out, and with it a file that held nothing else. */
export function blockEdit(path: string, style: CommentStyle, content: string | undefined, why?: string): FileEdit {
  const rewrite = (text: string | undefined): string | undefined => {
    if (content !== undefined) return withBlock(text ?? "", content, style);
    const rest = withoutBlock(text ?? "", style);
    return rest === "" && text !== "" ? undefined : rest;
  };
  return { path, why, rewrite, isRemoval: content === undefined };
}

/** A file that is ours alone. */
export function wholeFileEdit(path: string, text: string | undefined, more: Partial<FileEdit> = {}): FileEdit {
  // What git's line ends or a formatter did to it is no reason to write it again.
  const normalize = (some: string): string => (path.endsWith(".json") ? some.replace(/\s/g, "") : unixText(some));
  const stays = (now: string | undefined): boolean =>
    !more.executable && now !== undefined && text !== undefined && normalize(now) === normalize(text);
  return { path, rewrite: (now) => (stays(now) ? now : text), isRemoval: text === undefined, ...more };
}

/** A JSON file of ours. A formatter may indent it, escape it or sort its keys, and it stays as it is. */
export function jsonEdit(path: string, text: string | undefined, { afresh = false } = {}): FileEdit {
  const isSame = (now: string | undefined): boolean => {
    const errors: ParseError[] = [];
    return isDeepStrictEqual(parseJson(now ?? "", errors), parseJson(text ?? "")) && errors.length === 0;
  };
  return { path, isRemoval: text === undefined, rewrite: (now) => (!afresh && isSame(now) ? now : text) };
}

/** One edit for each file: a plan reads a file once, so two edits of it must run as one. */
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
