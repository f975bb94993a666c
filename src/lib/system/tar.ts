const BLOCK = 512;
const NAME_BYTES = 100;

function octal(value: number, width: number): string {
  return `${value.toString(8).padStart(width - 1, "0")}\0`;
}

function headerOf(path: string, size: number): Buffer {
  if (Buffer.byteLength(path) > NAME_BYTES) throw new Error(`${path} is over ${NAME_BYTES} bytes long. Shorten it.`);
  const header = Buffer.alloc(BLOCK);
  header.write(path);
  // Mode, owner, group, size, time, a blank checksum, and "0" for a plain file.
  header.write(`${octal(0o644, 8)}${octal(0, 8)}${octal(0, 8)}${octal(size, 12)}${octal(0, 12)}        0`, NAME_BYTES);
  header.write("ustar\x0000", 257);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(octal(sum, 7), 148);
  return header;
}

/** A tar file with no owners and no times, so that the same files give the same bytes. */
export function packTar(files: Iterable<readonly [string, Buffer]>): Buffer {
  const parts = [...files].flatMap(([path, bytes]) => [
    headerOf(path, bytes.length),
    bytes,
    Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK),
  ]);
  return Buffer.concat([...parts, Buffer.alloc(2 * BLOCK)]);
}

/** The regular files of an archive made by `packTar`. Nothing is validated here; callers verify a checksum. */
export function unpackTar(tar: Buffer): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (let at = 0; tar[at]; ) {
    const field = (from: number, length: number): string =>
      tar.toString("utf8", at + from, at + from + length).replace(/\0.*/s, "");
    const start = at + BLOCK;
    const size = Math.abs(Number.parseInt(field(124, 12), 8));
    if (field(156, 1) === "0") files.set(field(0, NAME_BYTES).replace(/^\.\//, ""), tar.subarray(start, start + size));
    at = start + Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}
