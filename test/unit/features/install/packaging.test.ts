import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packArchives } from "../../../../scripts/archives.ts";
import { manifestOf } from "../../../../src/core/store/release/release-manifest.ts";
import { filesInArchive } from "../../../../src/features/install/package/release.ts";
import { originalFilesOf } from "../../../../src/features/install/package/repair.ts";
import { packTar, unpackTar } from "../../../../src/lib/system/tar.ts";

test("any files come out of a tar file as they went in", () => {
  const file = fc.tuple(fc.stringMatching(/^[a-zé][a-z é/.-]{0,40}$/), fc.uint8Array({ maxLength: 1100, size: "max" }));
  fc.assert(
    fc.property(fc.array(file, { maxLength: 4 }), (list) => {
      const files = new Map(list.map(([path, bytes]) => [path, Buffer.from(bytes)]));
      expect(unpackTar(packTar(files))).toEqual(files);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("libraries that outgrow an archive get another, and one that fits in none stops the build", () => {
  const noise = (seed, kib) =>
    createHash("shake256", { outputLength: kib * 1024 })
      .update(seed)
      .digest();
  const files = new Map(["lib/main", "lib/a", "lib/b"].map((path) => [path, noise(path, 250)]));
  const archives = [...packArchives(files).values()];
  expect(archives.map((archive) => [...filesInArchive(archive).keys()])).toEqual([["lib/main"], ["lib/a"], ["lib/b"]]);
  expect(() => packArchives(new Map([["lib/a", noise("a", 500)]]))).toThrow("lib/a is too large");
});

const filesOf = (texts) =>
  new Map(Object.entries(texts).flatMap(([path, text]) => (text === null ? [] : [[path, Buffer.from(text)]])));
const sealed = (texts) => ({ ...texts, SHA256SUMS: manifestOf(filesOf(texts)) });
const TRUE = sealed({ VERSION: "1.0.0\n", "bin/ledgerline": "code", a: "a", b: "b" });
const REBUILT = sealed({ ...TRUE, "bin/ledgerline": "other code", a: "other a" });

test.for([
  ["an edited file", { a: "x" }, [TRUE], true],
  ["a stray file, with no copy at all", { c: "x" }, [], true],
  ["copies that each have one of the files", { a: "x", b: "x" }, [{ a: "a" }, { a: "y", b: "b" }], true],
  ["a manifest with CRLF", { SHA256SUMS: TRUE.SHA256SUMS.replaceAll("\n", "\r\n") }, [], true],
  ["a manifest that lost a line", { SHA256SUMS: TRUE.SHA256SUMS.replace(/.* {2}a\n/, "") }, [TRUE], true],
  ["no manifest, and another build of this version too", { SHA256SUMS: null }, [REBUILT, TRUE], true],
  ["only another build of this version", { a: "x" }, [REBUILT], false],
  ["no manifest, and only another version", { SHA256SUMS: null }, [sealed({ ...TRUE, VERSION: "2.0.0\n" })], false],
  ["an empty manifest, and no copy", { SHA256SUMS: "" }, [], false],
  ["only the same damage", { a: "x" }, [{ ...TRUE, a: "x" }], false],
])("repairing a release: %s", ([, damage, copies, isRepaired]) => {
  const files = originalFilesOf("1.0.0", filesOf({ ...TRUE, ...damage }), copies.map(filesOf));
  expect(files).toEqual(isRepaired ? filesOf(TRUE) : undefined);
});
