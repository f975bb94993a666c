import { isTestPath } from "../../core/model/rules/test-paths.ts";
import { clip, oneLine } from "../../lib/base/text.ts";

/** What a commit's message says of an incident. */
export interface MessageSignals {
  isFix: boolean;
  isRevert: boolean;
  /** Whether the subject mentions a regression, a crash or the like. */
  namesHarm: boolean;
  /** The phrase that names the commit or pull request that caused the bug. */
  culprit: string | undefined;
}

const TYPE_PREFIX =
  /^(fix|bugfix|hotfix|revert|feat|chore|docs?|style|refactor|perf|tests?|build|ci)(?:\(([^()]*)\))?!?:\s*/i;
const FIX_WORD = /(?<![\w-])(?:(?:hot|bug)?fix(?:e[sd]|ing)?)(?![\w-])/i;
const HARM =
  /\b(?:regress(?:ion|ions|ed)(?! tests?)|crash(?:es|ed|ing)?|leak(?:s|ed|ing)?|deadlock|hangs?|race|overflow|corrupt\w*|data loss|outage|segfault|hotfix|CVE-\d+)\b/i;
const REVERT = /^(?:[\w./-]+(?:\([^()]*\))?!?: )?(?:revert(?:s|ed|ing)?|roll(?:ed)? ?back|back(?:ed)? out)\b(?!-)/i;

/** Subjects to skip: work in progress, docs, a dependency bump that quotes a changelog, or a revert of a revert. */
const NO_INCIDENT =
  /^(?:(?:fixup|squash|amend)! |wip\b|reapply\b|revert "revert\b|bump\b|(?:docs?|style)\b[^:]{0,40}:|(?:build|chore|fix)\((?:deps[\w-]*|package)\): (?:bump|update)\b)/i;
const TIDYING =
  /\b(?:typos?|spelling|grammar|wording|whitespace|indentation|lint(?:er|ing)?|eslint|flake8|prettier|code style|readme|changelog|docs?|documentation|docstrings?|(?:review|pr) (?:comments?|feedback)|merge conflicts?|nits?)\b(?!-)/i;

// A word such as "defaced" is hexadecimal too, so a commit's id must hold a digit.
const COMMIT = String.raw`\b(?=[a-f]{0,63}\d)[\da-f]{7,64}\b`;
const CHANGE = String.raw`(?:${COMMIT}|[#!]\d+\b|https?://\S{1,200}?/(?:pull|commit|merge_requests)/[\da-f]+)`;
const NAMED = String.raw`(?:(?:the )?(?:commit|change|PR|MR|pull request):? )?\(?${CHANGE}`;
const BREAKAGE = new RegExp(
  [
    String.raw`\b(?:regress(?:ion|ed)|bug|broken?|breakage)(?: (?:was|first|introduced|caused|added|brought))* (?:in|by|from|since|with|after|following) ${NAMED}`,
    `${CHANGE},? (?:which |that )?(?:broke|regressed|(?:introduced|caused) an? (?:regression|bug))\\b`,
    String.raw`\b(?:Fixes|Regressed-by|Broken-by|Caused-by): ${COMMIT}`,
  ].join("|"),
  "i",
);
/** Phrases that name a cause only in a fix, since a feature may also build on what was "introduced in" a commit. */
const ORIGIN = new RegExp(String.raw`\b(?:(?:introduced|caused) (?:in|by|with) ${NAMED}|follow-?up to ${COMMIT})`, "i");
const BODY_LENGTH = 4000;

/** Undefined where the message gives no sign of an incident. */
export function messageSignals(subject: string, body: string): MessageSignals | undefined {
  if (NO_INCIDENT.test(subject)) return undefined;
  const isRevert = REVERT.test(subject);
  const isTidying = TIDYING.test(subject);
  const namesHarm = HARM.test(subject);
  const isFix = !isRevert && !isTidying && FIX_WORD.test(subject);
  const text = oneLine(`${subject}. ${body.slice(0, BODY_LENGTH)}`);
  const culprit = isTidying ? undefined : (BREAKAGE.exec(text) ?? (isFix ? ORIGIN.exec(text) : undefined))?.[0];
  return isFix || isRevert || culprit ? { isFix, isRevert, namesHarm, culprit } : undefined;
}

/** A subject as an entry's title: without its type, and without the number that a forge appends. */
export function titleOfSubject(subject: string): string {
  const plain = (text: string): string => {
    const bare = text.replace(/(?: \([#!]\d+\))+$/, "");
    const [prefix = "", type = "", scope] = TYPE_PREFIX.exec(bare) ?? [];
    const rest = bare.slice(prefix.length);
    if (!/[\p{L}\d]/u.test(rest)) return bare;
    if (/^revert$/i.test(type)) return `Revert ${rest}`;
    return scope ? `${scope}: ${rest}` : rest.replace(/^[a-z](?=[a-z]*(?: |$))/, (letter) => letter.toUpperCase());
  };
  const title = plain(oneLine(subject));
  const [, reverted] = /^Revert "(.+)"$/.exec(title) ?? [];
  // A `Ledger: new` line drops the dashes and colons before a title, and takes <words> for a placeholder.
  const citable = title.replace(/^[\s:\u2013\u2014-]+/, "").replace(/^<[^<>]*>$/, "Fix $&");
  return clip(reverted ? `Reverted: ${plain(reverted)}` : citable, 120);
}

const PROSE =
  /\.(?:md|mdx|markdown|rst|adoc|png|jpe?g|gif|svg)$|(?:^|\/)docs?\/|(?:^|\/)(?:CHANGE(?:S|LOG)|README|LICENSE|AUTHORS|NEWS|RELEASE-NOTES)(?:\.txt)?$/;
const LOCK_FILE = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum)$|\.lock$/;

const SETUP =
  /^\.(?:github|gitlab|circleci|travis)|(?:^|\/)\.[\w-]+rc(?:\.\w+)?$|(?:^|\/)(?:package\.json|go\.mod|requirements[\w-]*\.txt)$/;

export type PathRole = "code" | "test" | "setup" | "other";

/** "setup" is CI jobs, tools' rc files and lists of dependencies, which are fixed by trial. "other" is prose, pictures and lock files. */
export function roleOfPath(path: string): PathRole {
  if (PROSE.test(path) || LOCK_FILE.test(path)) return "other";
  return SETUP.test(path) ? "setup" : isTestPath(path) ? "test" : "code";
}
