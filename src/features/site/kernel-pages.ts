import { isInvariant } from "../../core/model/kernel/kernel.ts";
import { rfcLabel } from "../../core/model/kernel/rfc.ts";
import { bodyText } from "../../lib/formats/markdown/front-matter.ts";
import type { RfcHistory } from "../look-up/landing-commits.ts";
import { landingHtml } from "./entry-pages.ts";
import type { Page } from "./frame.ts";
import { facts, type Html, html, joined, type Part } from "./html.ts";
import { invariantAnchor, rfcHref } from "./links.ts";
import { prose } from "./prose.ts";
import { badge } from "./rows.ts";
import { withoutTitle } from "./rule-pages.ts";
import type { SiteModel } from "./site-model.ts";

export function kernelPage(model: SiteModel): Page {
  const { kernels, rfcs } = model;
  const invariant = (name: string, text: string, anchor: string | undefined): Html => {
    const links = rfcs
      .filter(({ scope }) => scope.includes(name))
      .map((rfc) => html`<a href="${rfcHref(rfc)}">RFC-${rfcLabel(rfc.number)}</a> (${rfc.status ?? "no status"})`);
    return html`<section${anchor !== undefined && html` id="${anchor}"`}>${prose(text, model, "")}${links.length > 0 && html`<p class="meta">Named by ${joined(links)}</p>`}</section>`;
  };
  const files = kernels.map(({ path, kernel }) => {
    const parts = kernel.parts.map(({ key, text }, at) => {
      if (!isInvariant(key)) return prose(withoutTitle(text), model, "");
      const isFirst = kernel.parts.findIndex((part) => part.key === key) === at;
      return invariant(key, text, isFirst ? invariantAnchor(kernels, path, key) : undefined);
    });
    return html`<p class="meta"><code>${path}</code>${kernel.version !== undefined && ` version ${kernel.version}`}</p>
${parts}`;
  });
  const items = rfcs.map(
    (rfc) =>
      html`<li><a class="title" href="${rfcHref(rfc)}">${rfc.title}</a><p class="meta">${badge(rfc.status ?? "unknown")} <code>RFC-${rfcLabel(rfc.number)}</code> ${landingHtml(rfc.landed)}</p></li>`,
  );
  const main = html`<h1>Kernel</h1>${files}<h2>RFCs</h2>${items.length === 0 ? html`<p class="meta">None.</p>` : html`<ul class="rows">${items}</ul>`}`;
  return { href: "kernel.html", section: "Kernel", title: "Kernel", main };
}

/** Links to each invariant of this name. One that no file has is only named. */
function invariantLinks({ kernels }: SiteModel, name: string): Part[] {
  const files = kernels.filter(({ kernel }) => kernel.sections.has(name));
  if (files.length === 0) return [name];
  return files.map(
    ({ path }) =>
      html`<a href="../kernel.html#${invariantAnchor(kernels, path, name)}">${name}${files.length > 1 && ` in ${path}`}</a>`,
  );
}

export function rfcPage(model: SiteModel, rfc: RfcHistory): Page {
  const { number, status = "unknown", title, scope, landed, text } = rfc;
  const main = html`<p class="meta"><code>RFC-${rfcLabel(number)}</code> ${badge(status)}</p>
<h1>${title}</h1>
${facts([
  ["Names", joined(scope.flatMap((name) => invariantLinks(model, name)))],
  ["The change", landingHtml(landed)],
])}
${prose(withoutTitle(bodyText(text)), model, "../")}`;
  return { href: rfcHref(rfc), section: "Kernel", title, main };
}
