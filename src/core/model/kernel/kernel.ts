import { valueOr } from "../../../lib/base/result.ts";
import { unixText } from "../../../lib/base/text.ts";
import { normalizeFrontMatter } from "../../../lib/formats/equivalence/documents.ts";
import { readDocument, splitFrontMatter, withFields } from "../../../lib/formats/markdown/front-matter.ts";
import { hiddenLines } from "../../../lib/formats/markdown/hidden-lines.ts";
import { linesOutsideFences } from "../../../lib/formats/markdown/markdown.ts";

export const FRONT_MATTER = "(front matter)";
const OUTSIDE = "(other text)";

interface KernelSection {
  text: string;
  line: number;
}

export interface Kernel {
  version: string | undefined;
  /** Keyed by invariant (`I3`), with two more keys for the text that belongs to none. */
  sections: Map<string, KernelSection>;
  /** The body in document order, split wherever the section changes. */
  parts: { key: string; text: string }[];
}

export function isInvariant(key: string): boolean {
  return /^I\d+$/.test(key);
}

/** Parses a kernel file. Never fails: a malformed kernel is still protected, as plain text. */
export function readKernel(source: string): Kernel {
  const { body, bodyLine } = valueOr(splitFrontMatter(source)) ?? { body: unixText(source), bodyLine: 1 };
  const version = valueOr(readDocument(source))?.fields.version;
  const sections = new Map<string, KernelSection>([
    [FRONT_MATTER, { text: normalizeFrontMatter(source), line: 1 }],
    [OUTSIDE, { text: "", line: bodyLine }],
  ]);
  const lines = body.split("\n");
  const prose = linesOutsideFences(body);
  const hidden = hiddenLines(prose);
  const parts: Kernel["parts"] = [];
  let key = OUTSIDE;
  lines.forEach((line, at) => {
    if (!hidden[at] && /^ {0,3}#{1,2}\s/.test(prose[at] ?? "")) key = /^ *##\s+(I\d+)\b/.exec(line)?.[1] ?? OUTSIDE;
    const section = sections.get(key) ?? { text: "", line: bodyLine + at };
    section.text += `${line}\n`;
    sections.set(key, section);
    const part = parts.at(-1);
    if (part?.key === key) part.text += `${line}\n`;
    else parts.push({ key, text: `${line}\n` });
  });
  return { version: typeof version === "string" ? version : undefined, sections, parts };
}

export function invariantsOf({ sections }: Kernel): string[] {
  return [...sections.keys()].filter(isInvariant);
}

export function majorOf(version: string | undefined): number | undefined {
  const digits = /^v?(\d+)(?:[.\s+-]|$)/i.exec(unixText(version ?? "").trim())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The version in a file of its own: a bare number, or the `version` of a JSON, TOML or YAML file. */
export function versionInFile(text: string): string | undefined {
  if (majorOf(text) !== undefined) return unixText(text).trim().split(/\s/)[0];
  return /(?:^|[{,])[ \t]*"?version"?[ \t]*[:=][ \t]*["']?(v?\d[\w.+-]*)/im.exec(text)?.[1];
}

/** Sets the major version in a kernel or a version file, keeping its form: 1 becomes 2, and 1.4.0 becomes 2.0.0. */
export function withMajor(text: string, major: number, isKernel: boolean): string | undefined {
  const version = isKernel ? readKernel(text).version : versionInFile(text);
  if (version === undefined || majorOf(version) === undefined) {
    if (!isKernel) return text.trim() === "" ? `${major}.0.0\n` : undefined;
    return version === undefined ? withFields(text, { version: `${major}.0.0` }) : undefined;
  }
  const raised = version.replace(/\d+((?:\.\d+)*).*/, (_, rest: string) => `${major}${rest.replace(/\d+/g, "0")}`);
  const at = text.indexOf(version, majorOf(text) === undefined ? text.search(/version["']?\s*[:=]/i) : 0);
  return text.slice(0, at) + raised + text.slice(at + version.length);
}
