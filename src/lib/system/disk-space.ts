import { statfsSync } from "node:fs";

const MIB = 1024 * 1024;

/**
 * Whether a program that failed in a folder may have done so for lack of space. It may have removed what filled the disk,
 * so its output counts too, unless the disk is roomy: a test may be about a full disk.
 */
export function ranOutOfSpace(folder: string, output: string): boolean {
  try {
    const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
    const saysSo = /ENOSPC|no space left on device/i.test(output);
    // A file system that keeps no count of its blocks or its files gives 0 for it.
    return (blocks > 0 && bavail * bsize < (saysSo ? 1024 * MIB : MIB)) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}
