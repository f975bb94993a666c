import { normalizeEncoding } from "@exodus/bytes/encoding-lite.js";
import { parseXml, type XmlElement } from "@rgrove/parse-xml";
import { decodeText } from "../../../lib/base/text.ts";
import type { TestResult } from "./runner.ts";

export interface JunitCase extends Omit<TestResult, "file"> {
  classname: string;
  file: string | undefined;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: XML forbids them, and runners write them anyway
const FORBIDDEN = /\u001b\[[\d;]*m|[\u0000-\u0008\u000b\u000c\u000e-\u001f]/g;

function childrenOf(element: XmlElement): XmlElement[] {
  return element.children.filter((child): child is XmlElement => child.type === "element");
}

function casesIn(element: XmlElement, suiteFile?: string): JunitCase[] {
  const { name = "", classname = "", file = suiteFile } = element.attributes;
  const children = childrenOf(element);
  if (element.name !== "testcase") return children.flatMap((child) => casesIn(child, file));
  const failure = children.find((child) => child.name === "failure" || child.name === "error");
  if (!failure) {
    const outcome = children.some((child) => child.name === "skipped") ? "skipped" : "passed";
    return [{ name, classname, file, outcome }];
  }
  const [summary, text] = [failure.attributes.message ?? "", failure.text.trim()];
  return [
    { name, classname, file, outcome: "failed", message: text.startsWith(summary) ? text : `${summary}\n${text}` },
  ];
}

/** A report's text, in the encoding that it declares. A byte-order mark comes before the declaration, and decides. */
export function decodeReport(bytes: Buffer): string {
  const [, label = ""] = /^<\?xml [^>]*encoding=["'](?!utf)([\w.:-]+)/i.exec(bytes.toString("latin1", 0, 200)) ?? [];
  const encoding = normalizeEncoding(label);
  return encoding ? new TextDecoder(encoding).decode(bytes) : decodeText(bytes);
}

/** Undefined for a report that is missing, cut short or not JUnit's. */
export function readJunitCases(xml: string | undefined): JunitCase[] | undefined {
  try {
    const { root } = parseXml((xml ?? "").replace(FORBIDDEN, ""));
    return root && /^testsuites?$/.test(root.name) ? casesIn(root) : undefined;
  } catch {
    return undefined;
  }
}
