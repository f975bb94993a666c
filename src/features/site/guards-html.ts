import { exceptionPlace, guardNotes, guardSummary } from "../../core/guards/guard-text.ts";
import { DEAD_CAUSES } from "../../core/model/lessons/lineage.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { counted } from "../../lib/base/text.ts";
import { type Html, html } from "./html.ts";
import type { SiteModel } from "./site-model.ts";

/** A rule's guards, each with the exceptions that it has been given. */
export function guardsHtml({ exceptions, lineage }: SiteModel, rule: AgentDocument): Html {
  const items = rule.guards.map((guard) => {
    const excused = exceptions.get(guard) ?? [];
    const dead = lineage.deadGuards.get(guard);
    const notes = [
      ...guardNotes(guard),
      ...(dead ? [DEAD_CAUSES[dead]] : []),
      ...(excused.length > 0 ? [`${counted(excused.length, "exception")}:`] : []),
    ];
    const list = excused.map((one) => html`<li><code>${exceptionPlace(one)}</code> ${one.reason}</li>`);
    return html`<li><span class="tag">${guard.kind}</span> <code>${guardSummary(guard)}</code>${notes.length > 0 && html`<p class="meta">${notes.join(" · ")}</p>`}${list.length > 0 && html`<ul class="meta">${list}</ul>`}</li>`;
  });
  return html`<ol class="guards">${items}</ol>`;
}
