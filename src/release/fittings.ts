import { placeInside, readBytes } from "../files/read.ts";
import { type CommentStyle, withBlock, withoutBlock } from "../text/marked-block.ts";
import { unixText } from "../text/plain.ts";
import { type Item, itemOf, putFile } from "./steps.ts";

/** Something of ours in a file, which may also hold the owner's own words. */
export interface Fitting {
  path: string;
  why?: string;
  executable?: boolean;
  /** The file's new text, from its present one. Undefined is no file. */
  rewrite: (text: string | undefined) => string | undefined;
}

/** A marked block; undefined content takes it out, and with it a file that held nothing else. */
export function blockFitting(path: string, style: CommentStyle, content: string | undefined, why?: string): Fitting {
  const rewrite = (text: string | undefined): string | undefined => {
    if (content !== undefined) return withBlock(text ?? "", content, style);
    const rest = withoutBlock(text ?? "", style);
    return rest === "" && text !== "" ? undefined : rest;
  };
  return { path, why, rewrite };
}

/** A file that is ours alone. */
export function wholeFitting(path: string, text: string | undefined, more: Partial<Fitting> = {}): Fitting {
  const keepsLineEnds = (now: string | undefined): boolean =>
    !more.executable && now !== undefined && unixText(now) === text;
  return { path, rewrite: (now) => (keepsLineEnds(now) ? now : text), ...more };
}

export function planFitting(root: string, { path, why, executable, rewrite }: Fitting): Item[] {
  const place = placeInside(root, path);
  const bytes = readBytes(place);
  // Bytes that are not UTF-8 are the owner's too, and must come back as they were.
  const encoding = bytes?.toString().includes("\uFFFD") ? "latin1" : "utf8";
  const before = bytes?.toString(encoding);
  const after = rewrite(before);
  if (after === before && !executable) return [];
  return itemOf(path, putFile(place, after === undefined ? undefined : Buffer.from(after, encoding), { executable }), {
    why,
    before,
    after,
  });
}
