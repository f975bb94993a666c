import MarkdownIt from "markdown-it";
import { idOfPath } from "../../ledger/id.ts";
import type { Lineage } from "../../rules/lineage.ts";
import type { MarkdownParser } from "../../text/markdown.ts";
import { lazyParser } from "../../text/markdown.ts";
import { printable } from "../../text/plain.ts";
import { Html, html } from "./html.ts";
import { entryHref } from "./model.ts";

interface Surroundings {
  lineage: Lineage;
  up: string;
  /** How far the text's headings go down, to stand below the page's own. */
  shift: number;
  /** For each open link, whether it became one. */
  links: boolean[];
}

function linkedIds(text: string, { lineage, up }: Surroundings): string {
  return html`${text.split(/\b([A-Z][A-Z\d]*-[A-Z\d]+)\b/).map((id) => (lineage.get(id) ? html`<a href="${up}${entryHref({ id })}">${id}</a>` : id))}`
    .markup;
}

/** Raw HTML stays text, an image is only named, and a link leads to the web or to an entry, or is none. */
function harmlessRenderer(): MarkdownParser {
  const made = new MarkdownIt({ html: false });
  const { rules } = made.renderer;
  const around = (env: unknown): Surroundings => env as Surroundings;
  rules.image = (tokens, at) =>
    html`<span class="meta">[image: ${tokens[at]?.content || String(tokens[at]?.attrGet("src"))}]</span>`.markup;
  rules.link_open = (tokens, at, _, env) => {
    const { lineage, up, links } = around(env);
    const target = String(tokens[at]?.attrGet("href"));
    const entry = lineage.get(idOfPath(`/${target}`) ?? "");
    const href = /^(?:https?:\/\/|mailto:)/i.test(target) ? target : entry && up + entryHref(entry);
    links.push(href !== undefined);
    return href === undefined ? "" : html`<a href="${href}" rel="noreferrer">`.markup;
  };
  rules.link_close = (_tokens, _at, _, env) => (around(env).links.pop() ? "</a>" : "");
  rules.text = (tokens, at, _, env) => {
    const text = tokens[at]?.content ?? "";
    return around(env).links.includes(true) ? html`${text}`.markup : linkedIds(text, around(env));
  };
  const heading = (tag: string | undefined, env: unknown): string =>
    `h${Math.min(6, Math.max(2, Number(tag?.slice(1))) + around(env).shift)}`;
  rules.heading_open = (tokens, at, _, env) => `<${heading(tokens[at]?.tag, env)}>`;
  rules.heading_close = (tokens, at, _, env) => `</${heading(tokens[at]?.tag, env)}>\n`;
  // Alignment would come as a style attribute, which the page's policy forbids.
  rules.th_open = () => "<th>";
  rules.td_open = () => "<td>";
  return made;
}

const rendererFor = lazyParser(harmlessRenderer);

export function prose(text: string, lineage: Lineage, up: string, shift = 0): Html {
  return html`<div class="prose">${new Html(rendererFor(text).render(printable(text), { lineage, up, shift, links: [] }))}</div>`;
}
