import { withoutSecrets } from "../../lib/base/secrets.ts";
import { printable } from "../../lib/base/text.ts";

/** Trusted markup. The `html` template tag escapes every other value. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Part = Html | string | number | false | undefined | readonly Part[];

function markupOf(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (typeof part === "object") return part.map(markupOf).join("");
  return part === false || part === undefined
    ? ""
    : printable(withoutSecrets(String(part))).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((markup, next, at) => markup + markupOf(parts[at - 1]) + next));
}

export function joined(parts: readonly Part[]): Part[] {
  return parts.flatMap((part, at) => (at === 0 ? [part] : [", ", part]));
}

/** A list of labelled facts. One with no value is left out. */
export function facts(pairs: readonly [label: string, value: Part][]): Html {
  return html`<dl>${pairs.map(([label, value]) => markupOf(value) !== "" && html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}
