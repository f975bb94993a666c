import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readCacheFile, writeCacheFile } from "../../../../src/lib/system/cache-file.ts";
import { expect, test } from "../../../support/fixtures.ts";

const bytesOf = (length) => Buffer.from(Uint8Array.from({ length }, (_, at) => 1 + (at % 251)));

test.for([0, 1, 65_535, 65_536, 65_537, 200_000])(
  "%i bytes come back under their own stamp alone",
  (length, { folder }) => {
    const [file, bytes] = [join(folder, "cache/one"), bytesOf(length)];
    writeCacheFile(file, "1.0 name", bytes.subarray(0, 7), bytes.subarray(7));
    expect(readCacheFile(file, "1.0 name")?.equals(bytes)).toBe(true);
    expect(["1.1 name", "1.0 nam", "1.0"].map((stamp) => readCacheFile(file, stamp))).toEqual(Array(3).fill(undefined));
  },
);

test("a file with a changed byte, or of another length, reads as missing", ({ folder }) => {
  const file = join(folder, "one");
  writeCacheFile(file, "stamp", bytesOf(70_000));
  const whole = readFileSync(file);
  const header = whole.length - 140_000;
  const inHalves = [0, 65_535, 65_536, 69_999].flatMap((at) => [header + at, header + 70_000 + at]);
  const flipped = [...Array(header).keys(), ...inHalves].map((at) =>
    Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1),
  );
  const resized = [0, 5, header, header + 70_000, whole.length - 2].map((length) => whole.subarray(0, length));
  for (const damaged of [...flipped, ...resized, Buffer.concat([whole, bytesOf(2)]), Buffer.alloc(whole.length)]) {
    writeFileSync(file, damaged);
    expect(readCacheFile(file, "stamp") === undefined).toBe(true);
  }
});
