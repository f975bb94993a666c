import MarkdownIt from "markdown-it";
import { printable } from "../../lib/base/text.ts";
import { lazyParser, type MarkdownParser } from "../../lib/formats/markdown/markdown.ts";
import { Html, html, type Part } from "./html.ts";
import { MENTION, pageNamed } from "./mentions.ts";
import type { SiteModel } from "./site-model.ts";

interface RenderContext {
  model: SiteModel;
  up: string;
  /** For each open Markdown link, whether an <a> was written for it. */
  links: boolean[];
}

/** Wraps `shown` in a link to the mentioned page, unless there is no such page or a link is already open. */
function linked(mention: string, shown: Part, { model, up, links }: RenderContext): Part {
  const href = links.includes(true) ? undefined : pageNamed(model, mention);
  return href === undefined ? shown : html`<a href="${up}${href}">${shown}</a>`;
}

/** Escapes raw HTML, shows images as text, and keeps only links to the web, to mail or to the site's own pages. */
function safeRenderer(): MarkdownParser {
  const made = new MarkdownIt({ html: false, linkify: true });
  // Without this, a file such as "deploy.sh" would be taken for a host.
  made.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  const { rules } = made.renderer;
  const around = (env: unknown): RenderContext => env as RenderContext;
  rules.image = (tokens, at) =>
    html`<span class="meta">[image: ${tokens[at]?.content || String(tokens[at]?.attrGet("src"))}]</span>`.markup;
  rules.link_open = (tokens, at, _, env) => {
    const { model, up, links } = around(env);
    const target = String(tokens[at]?.attrGet("href"));
    const page = pageNamed(model, target);
    const href = /^(?:https?:\/\/|mailto:)/i.test(target) ? target : page && up + page;
    links.push(href !== undefined);
    return href === undefined ? "" : html`<a href="${href}" rel="noreferrer">`.markup;
  };
  rules.link_close = (_tokens, _at, _, env) => (around(env).links.pop() ? "</a>" : "");
  rules.text = (tokens, at, _, env) => {
    const pieces = (tokens[at]?.content ?? "").split(MENTION);
    return html`${pieces.map((piece, place) => (place % 2 === 1 ? linked(piece, piece, around(env)) : piece))}`.markup;
  };
  rules.code_inline = (tokens, at, _, env) => {
    const code = tokens[at]?.content ?? "";
    return html`${linked(code, html`<code>${code}</code>`, around(env))}`.markup;
  };
  // An h1 becomes an h2, since the page already has an h1.
  const heading = (tag: string | undefined): string | undefined => (tag === "h1" ? "h2" : tag);
  rules.heading_open = (tokens, at) => `<${heading(tokens[at]?.tag)}>`;
  rules.heading_close = (tokens, at) => `</${heading(tokens[at]?.tag)}>\n`;
  // Column alignment is dropped: it needs a style attribute, which the Content-Security-Policy forbids.
  rules.th_open = () => "<th>";
  rules.td_open = () => "<td>";
  return made;
}

const rendererFor = lazyParser(safeRenderer);

export function prose(text: string, model: SiteModel, up: string): Html {
  return html`<div class="prose">${new Html(rendererFor(text).render(printable(text), { model, up, links: [] }))}</div>`;
}
