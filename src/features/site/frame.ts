import { html, type Part } from "./html.ts";

const SECTIONS = { Ledger: "index.html", Rules: "rules.html", Kernel: "kernel.html", Stats: "stats.html" };

/** The Content-Security-Policy. Should escaping ever fail, a page still loads only the site's script and style. */
const POLICY = "default-src 'none'; script-src 'self' file:; style-src 'self' file:; img-src data:; base-uri 'none'";

export interface Page {
  href: string;
  section: keyof typeof SECTIONS;
  title: string;
  main: Part;
}

/** The relative path from a page to the site's root. */
function upFrom(href: string): string {
  return href.includes("/") ? "../" : "";
}

export function pageText(name: string, { href, section, title, main }: Page): string {
  const up = upFrom(href);
  const links = Object.entries(SECTIONS).map(
    ([label, target]) => html`<a href="${up}${target}"${label === section && html` aria-current="page"`}>${label}</a>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="color-scheme" content="light dark">
<title>${title} · ${name}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${up}site.css">
${href === "index.html" && html`<script defer src="rows.js"></script>`}<script defer src="${up}site.js"></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header><strong>${name}</strong><nav aria-label="Sections">${links}</nav></header>
<main id="main" tabindex="-1">
${main}
</main>
</body>
</html>
`.markup;
}
