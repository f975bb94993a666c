import { basename } from "node:path";
import { idOfPath } from "../../core/model/ledger/id.ts";
import { idInPack, packFolder, packOfId } from "../../core/model/packs/names.ts";
import { documentHref, entryHref, rfcHref } from "./links.ts";
import type { SiteModel } from "./site-model.ts";

/** Matches text that may become a link: an entry's ID with or without its pack, an RFC's number, or a Markdown file's name. */
export const MENTION =
  /((?<![\w./-])[\w./-]{1,200}\.md\b|\bRFC[ -]\d+\b|\b(?:[a-z\d][a-z\d_-]{0,39}\/)?[A-Z][A-Z\d]*-[A-Z\d]+\b)/;

const filePages = new WeakMap<SiteModel["book"], Map<string, string | undefined>>();

/**
 * Each file's page, by path. A file name that is unique is a key too, since a relative link may give only that.
 * So is the `org/NAME` of a pack's rule.
 */
function pagesByFile(model: SiteModel): Map<string, string | undefined> {
  const known = filePages.get(model.book);
  if (known) return known;
  const pages = new Map<string, string | undefined>();
  const files = [
    ...model.book.documents.map((one) => [one.path, documentHref(one)] as const),
    ...model.rfcs.map((one) => [one.path, rfcHref(one)] as const),
    ...model.kernels.map(({ path }) => [path, "kernel.html"] as const),
  ];
  for (const [path, href] of files) pages.set(basename(path), pages.has(basename(path)) ? undefined : href);
  for (const [path, href] of files) pages.set(path, href);
  for (const rule of model.book.documents) if (rule.pack) pages.set(rule.name, documentHref(rule));
  filePages.set(model.book, pages);
  return pages;
}

/** The page that a mention or a link refers to, relative to the site's root. */
export function pageNamed(model: SiteModel, mention: string): string | undefined {
  const prefix = packOfId(mention);
  // What is no pack's name may be a branch's folder, as in "fix/INC-7K3QXM".
  const id = prefix && !model.packs.some(({ name }) => name === prefix) ? basename(mention) : mention;
  const entry = model.lineage.get(idInPack(model.pack, idOfPath(`/${mention}`) ?? id));
  if (entry) return entryHref(entry);
  // A pack's text speaks of its source's RFCs and files, never of ours.
  if (model.pack) return pagesByFile(model).get(`${packFolder(model.pack)}/rules/${basename(mention)}`);
  const number = /^RFC[ -](\d+)$/.exec(mention)?.[1];
  if (number === undefined) return pagesByFile(model).get(mention.replace(/^(?:\.{0,2}\/)+|#.*/g, ""));
  const rfc = model.rfcs.find((one) => one.number === Number(number));
  return rfc && rfcHref(rfc);
}
