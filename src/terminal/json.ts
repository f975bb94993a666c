import { findingsResult } from "../core/checks/wording/findings-result.ts";
import type { Worded } from "../core/checks/wording/word-findings.ts";
import { dataWithoutSecrets } from "../lib/base/secrets.ts";
import { withEscapes } from "../lib/base/text.ts";

const JSON_FORMAT = 1;

export function jsonText(fields: object): string {
  // JSON.stringify leaves C1 controls and bidirectional marks unescaped, and they can affect a terminal.
  return withEscapes(JSON.stringify({ format: JSON_FORMAT, ...fields }), /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g);
}

export function findingsJson(worded: readonly Worded[], more: object = {}): string {
  return jsonText({ ...findingsResult(worded), ...dataWithoutSecrets(more) });
}
