import { usageError } from "../../lib/base/errors.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import type { Policy } from "../model/config/schema.ts";
import { type Kernel, readKernel } from "../model/kernel/kernel.ts";
import type { Snapshot } from "./snapshot.ts";

/** The kernel's files, with secrets hidden. A missing file reads as empty. */
export function loadKernels(snapshot: Snapshot, { kernel }: Policy): Promise<{ path: string; kernel: Kernel }[]> {
  return Promise.all(
    kernel.files.map(async (path) => {
      const file = await snapshot.findFile(path);
      const text = file ? await file.read() : "";
      if (text === undefined)
        throw usageError(`${path} is a link, which is never followed. Replace it with a real file.`);
      return { path, kernel: readKernel(withoutSecrets(text)) };
    }),
  );
}
