import { codeSpan } from "../../../lib/formats/markdown/markdown-text.ts";

/** Shows as nothing, and keeps a forge from reading the characters on its two sides as one word. */
const JOINER = "\u2060";

const PARTS = new RegExp(
  [
    // Left as they are: a code block, a code span, an escape, and the target of a link.
    /^(?<quote>(?:> )?)(?<fence>`{3,})\w*\n[\s\S]*?^\k<quote>\k<fence>$/,
    /(?<ticks>`+)(?!`)[^\n]*?(?<!`)\k<ticks>(?!`)/,
    /\\[^#]/,
    /\]\([^\s)]*\)/,
    /(?<address>(?:https?:\/\/|www\.)(?:\\[_&~$]|[^\s\\`*<>\]])*[\w/=])/,
    // What starts a mention, a reference to an issue, a request, a milestone or an alert, and an emoji.
    /(?<sign>@(?=\S)|[#!%^](?=[\w"])|\bGH-(?=\d)|:(?=[\w+\\-]{1,50}:))/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gim",
);

/** The address of an issue or a request adds a line to its history, so only another address becomes a link. */
function inertAddress(escaped: string): string {
  const address = escaped.replaceAll("\\", "");
  const isReference = /^www|\/(?:issues|pulls?|merge_requests|discussions|epics|work_items|commits?)\/\w/i.test(
    address,
  );
  return isReference ? JOINER + codeSpan(address) + JOINER : `<${address}>`;
}

/**
 * Keeps a comment from notifying anyone, marking an issue, or running one of GitLab's quick actions.
 * Users' text in `markdown` must be escaped already, so that all of its markup is ours.
 */
export function inertMarkdown(markdown: string): string {
  return markdown
    .replace(PARTS, (part, ...rest) => {
      const { address, sign } = rest.at(-1) as Record<string, string | undefined>;
      return address ? inertAddress(address) : sign ? sign + JOINER : part;
    })
    .replace(/^(?=\/\w+(?:\s|$))/gm, JOINER);
}
