import type { Repository } from "../repository.ts";
import { waitForIndex } from "./staging.ts";

/** Stages blobs by path and writes them out, like `git checkout COMMIT -- PATH`, and removes the `gone` files. */
export async function checkOutFiles(
  repository: Repository,
  blobs: ReadonlyMap<string, string>,
  gone: readonly string[],
): Promise<void> {
  const nulSeparated = (items: Iterable<string>): { input: string } => ({
    input: [...items].map((item) => `${item}\0`).join(""),
  });
  await waitForIndex(repository);
  if (gone.length > 0)
    await repository.git(
      ["rm", "-qf", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"],
      nulSeparated(gone),
    );
  await repository.git(
    ["update-index", "-z", "--index-info"],
    nulSeparated([...blobs].map(([path, objectId]) => `100644 ${objectId}\t${path}`)),
  );
  await repository.git(["checkout-index", "-f", "-u", "-z", "--stdin"], nulSeparated(blobs.keys()));
}
