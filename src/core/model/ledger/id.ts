const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
export const SUFFIX_LENGTH = 6;

/** Whether this is a placeholder from a template or the docs, such as INC-XXXXXX. */
export function isPlaceholder(id: string): boolean {
  return /-X{3,}$/i.test(id);
}

export function idFromBytes(prefix: string, random: Uint8Array): string {
  return `${prefix}-${Array.from(random.subarray(0, SUFFIX_LENGTH), (byte) => CROCKFORD[byte % 32]).join("")}`;
}

/** Whether a path, relative to the ledger folder, is where entries live. */
export function isEntryPlace(path: string): boolean {
  return path.includes("/") && /\.md$/i.test(path);
}

/** The ID in an entry's file name. It is the entry's identity even when the file can't be read. */
export function idOfPath(path: string): string | undefined {
  return /\/([A-Z][A-Z\d]*-[A-Z\d]+)(?:-[^/]*)?\.md$/.exec(path)?.[1];
}
