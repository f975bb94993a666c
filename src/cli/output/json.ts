import { dataWithoutSecrets } from "../../base/secrets.ts";
import { withEscapes } from "../../base/text.ts";
import type { Worded } from "../../checks/wording/word-findings.ts";
import { findingsResult } from "../../queries/findings.ts";

const JSON_FORMAT = 1;

export function jsonText(fields: object): string {
  // JSON escapes the low control characters itself; these too could steer a terminal.
  return withEscapes(JSON.stringify({ format: JSON_FORMAT, ...fields }), /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g);
}

export function findingsJson(worded: readonly Worded[], more: object = {}): string {
  return jsonText({ ...findingsResult(worded), ...dataWithoutSecrets(more) });
}
