import { createHash } from "node:crypto";
import { basename } from "node:path";
import type { Kernel } from "../../core/model/kernel/kernel.ts";
import { slugOf } from "../../lib/base/text.ts";

export function entryHref({ id }: { id: string }): string {
  return `entries/${id.replace("/", ".")}.html`;
}

/** A rule's page. The hash keeps apart names that have the same slug, such as two that differ only in case. */
export function documentHref({ path, name }: { path: string; name: string }): string {
  return `rules/${slugOf(name) || "rule"}-${createHash("sha1").update(path).digest("hex").slice(0, 6)}.html`;
}

/** An invariant's place on the kernel's page. Where two files use one name, the later one adds its number. */
export function invariantAnchor(
  kernels: readonly { path: string; kernel: Kernel }[],
  path: string,
  name: string,
): string {
  const at = kernels.filter(({ kernel }) => kernel.sections.has(name)).findIndex((file) => file.path === path);
  return at > 0 ? `${name}-${at + 1}` : name;
}

export function rfcHref({ path }: { path: string }): string {
  return `rfcs/${slugOf(basename(path, ".md"))}.html`;
}
