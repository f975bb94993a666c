import MarkdownIt from "markdown-it";
import { printable } from "../../lib/base/text.ts";
import { lazyParser, type MarkdownParser } from "../../lib/formats/markdown/markdown.ts";
import { Html, html, type Part } from "./html.ts";
import { MENTION, pageNamed } from "./mentions.ts";
import type { SiteModel } from "./site-model.ts";

interface RenderContext {
  model: SiteModel;
  up: string;
  /** For each open link, whether it became one. */
  links: boolean[];
}

/** `shown` is a link to the page of what it mentions, where there is one and no link is open. */
function linked(mention: string, shown: Part, { model, up, links }: RenderContext): Part {
  const href = links.includes(true) ? undefined : pageNamed(model, mention);
  return href === undefined ? shown : html`<a href="${up}${href}">${shown}</a>`;
}

/** Raw HTML stays text, an image is only named, and a link leads to the web or to a page of the site, or is none. */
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
  // The page has its own first-level heading.
  const heading = (tag: string | undefined): string | undefined => (tag === "h1" ? "h2" : tag);
  rules.heading_open = (tokens, at) => `<${heading(tokens[at]?.tag)}>`;
  rules.heading_close = (tokens, at) => `</${heading(tokens[at]?.tag)}>\n`;
  // Alignment would come as a style attribute, which the page's policy forbids.
  rules.th_open = () => "<th>";
  rules.td_open = () => "<td>";
  return made;
}

const rendererFor = lazyParser(safeRenderer);

export function prose(text: string, model: SiteModel, up: string): Html {
  return html`<div class="prose">${new Html(rendererFor(text).render(printable(text), { model, up, links: [] }))}</div>`;
}
