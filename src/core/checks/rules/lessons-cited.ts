import { counted, someOf } from "../../../lib/base/text.ts";
import { idsIn } from "../../../lib/formats/values.ts";
import { withStatus } from "../../model/ledger/status.ts";
import { bodyOf } from "../../model/rules/document.ts";
import type { TipState } from "../change.ts";
import type { Check, Found } from "../check.ts";

type UncitedFault = { code: "entry-uncited"; ids: string[] };

function auditTip({ entries, rules, hookTexts }: TipState): Found<UncitedFault>[] {
  const texts = rules.book.documents
    .filter(({ kind, pack }) => ["rule", "role", "skill"].includes(kind) && !pack)
    .flatMap((document) => [...document.from, document.title, document.trigger, bodyOf(document)]);
  const cited = new Set([...texts, ...hookTexts].flatMap(idsIn));
  const ids = withStatus(entries)
    .filter(
      ({ id, status, relations }) =>
        status === "active" && ![id, ...(relations.promotes ?? [])].some((one) => cited.has(one)),
    )
    .map(({ id }) => id);
  return ids.length > 0 ? [{ code: "entry-uncited", severity: "warning", ids }] : [];
}

/** Warns of active entries that no rule cites. Audit only, since a lesson may become a rule long after it lands. */
export const lessonsCited: Check<UncitedFault> = {
  watches: {},
  auditTip,
  codes: {
    "entry-uncited": {
      about: "entry",
      words: ({ ids }, { tool }) => ({
        message: `No rule, contract, skill or hook cites ${counted(ids.length, "active entry", "active entries")}: ${someOf(ids)}.`,
        advice: `A lesson changes behaviour once it is where people and agents read: ${tool} promote ${ids[0]} --into <rule>`,
      }),
    },
  },
};
