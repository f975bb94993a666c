import { statfsSync } from "node:fs";

const MIB = 1024 * 1024;

/**
 * Whether a program that failed in `folder` may have run out of disk space. It may have cleaned up since, so an ENOSPC
 * in its output counts too, unless 1 GiB is free: the output may come from a test about full disks.
 */
export function ranOutOfSpace(folder: string, output: string): boolean {
  try {
    const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
    const saysSo = /ENOSPC|no space left on device/i.test(output);
    // A file system that doesn't count blocks or inodes reports 0 for the total.
    return (blocks > 0 && bavail * bsize < (saysSo ? 1024 * MIB : MIB)) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}
