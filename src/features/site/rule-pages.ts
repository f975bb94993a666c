import { invariantsOf } from "../../core/model/kernel/kernel.ts";
import { canStillRefuse } from "../../core/model/lessons/lesson.ts";
import type { FailedRule } from "../../core/model/lessons/recurrences.ts";
import { type AgentDocument, bodyOf } from "../../core/model/rules/document.ts";
import { rulesIn } from "../../core/model/rules/rulebook.ts";
import { triggerOf } from "../../core/model/rules/trigger-index.ts";
import { byText, counted, unique } from "../../lib/base/text.ts";
import { chainHtml, entryLink, failureHtml, packOrigin } from "./entry-pages.ts";
import type { Page } from "./frame.ts";
import { guardsHtml } from "./guards-html.ts";
import { facts, type Html, html, joined, type Part } from "./html.ts";
import { documentHref } from "./links.ts";
import { prose } from "./prose.ts";
import { badge, failureBadge } from "./rows.ts";
import type { SiteModel } from "./site-model.ts";

const KIND_HEADINGS: Record<string, string> = {
  knowledge: "Knowledge",
  proposal: "Proposals, which bind nobody yet",
  role: "Roles",
  skill: "Skills",
};

function failuresOf({ stats }: SiteModel, document: AgentDocument): FailedRule[] {
  return stats.failedRules.filter(({ documents }) => documents.includes(document));
}

function standingBadge({ lineage }: SiteModel, document: AgentDocument): Part {
  if (lineage.isInForce(document)) return canStillRefuse(document, lineage) && badge("enforced");
  return document.kind === "rule" && badge("off", "switched off");
}

function documentList(model: SiteModel, documents: readonly AgentDocument[]): Html {
  const items = documents.map((document) => {
    const behind = model.lineage.behind(document);
    const when = triggerOf(document);
    return html`<li><a class="title" href="${documentHref(document)}">${document.title}</a>${when !== document.title && html`<p>${when}</p>`}<p class="meta">${standingBadge(model, document)} ${failureBadge(failuresOf(model, document).length > 0)} ${document.name !== document.title && html`<code class="name">${document.name}</code>`} ${document.paths.length > 0 && html`for ${document.paths.map((path) => html`<code>${path}</code> `)}`}${behind.length > 0 && html`from ${joined(behind.map((entry) => entryLink(entry)))}`}</p></li>`;
  });
  return documents.length === 0 ? html`<p class="meta">None.</p>` : html`<ul class="rows">${items}</ul>`;
}

export function rulesPage(model: SiteModel): Page {
  const { book, kernels } = model;
  const rules = rulesIn(book);
  const of = (project: string): AgentDocument[] => rules.filter((rule) => rule.project === project && !rule.pack);
  const packs = model.packs.map(({ name, damage }) => {
    const damaged = damage.map(({ file, cause }) => html`<p class="notice"><code>${file}</code> ${cause}</p>`);
    const own = rules.filter(({ pack }) => pack === name);
    return html`<h2>The pack ${name}</h2><p class="meta">${packOrigin(model, name)}</p>${damaged}${documentList(model, own)}`;
  });
  const projects = unique(rules.map(({ project }) => project))
    .filter(Boolean)
    .sort(byText);
  const sections: [string, AgentDocument[]][] = [
    ["Rules that are switched off", book.documents.filter((one) => one.kind === "rule" && !rules.includes(one))],
    ...Object.entries(KIND_HEADINGS).map(([kind, label]): [string, AgentDocument[]] => [
      label,
      book.documents.filter((one) => one.kind === kind),
    ]),
  ];
  const main = html`<h1>Rules</h1>
<p>A lower layer only adds to those above it.</p>
<h2>Layer 1: the kernel</h2>
<p><a href="kernel.html">${counted(kernels.flatMap(({ kernel }) => invariantsOf(kernel)).length, "invariant")}</a>, changed only with an RFC.</p>
${packs}
<h2>Layer 2: the workspace</h2>
${documentList(model, of(""))}
<h2>Layer 3: projects</h2>
${projects.length === 0 ? documentList(model, []) : projects.map((project) => html`<h3>${project}</h3>${documentList(model, of(project))}`)}
${sections.map(([label, documents]) => documents.length > 0 && html`<h2>${label}</h2>${documentList(model, documents)}`)}
${book.unreadable.length > 0 && html`<h2>Files that can't be read</h2>${facts(book.unreadable.map(({ path, line, cause }) => [`${path}:${line}`, cause]))}`}`;
  return { href: "rules.html", section: "Rules", title: "Rules", main };
}

/** Drops a leading `# Title`, since the page shows the title itself. */
export function withoutTitle(text: string): string {
  return text.replace(/^\s*# .*\n/, "");
}

export function documentPage(model: SiteModel, document: AgentDocument): Page {
  const { title, kind, path, paths, actions, guards } = document;
  const codes = (items: readonly string[] = []): Part => joined(items.map((item) => html`<code>${item}</code>`));
  const behind = model.lineage.behind(document);
  const main = html`<p class="meta">${badge(kind)} ${standingBadge(model, document)} <code>${path}</code></p>
<h1>${title}</h1>
${failureHtml(model, failuresOf(model, document))}
${facts([
  ["Name", html`<code>${document.name}</code>`],
  [`The pack ${document.pack}`, packOrigin(model, document.pack)],
  ["When", triggerOf(document) !== title && triggerOf(document)],
  ["Paths", codes(paths)],
  ["Actions", joined(actions)],
])}
${prose(withoutTitle(bodyOf(document)), { ...model, pack: document.pack }, "../")}
${guards.length > 0 && html`<h2>Guards</h2>${guardsHtml(model, document)}`}
${behind.length > 0 && html`<h2>The incidents behind it</h2>${chainHtml(model, behind)}`}`;
  return { href: documentHref(document), section: "Rules", title, main };
}
