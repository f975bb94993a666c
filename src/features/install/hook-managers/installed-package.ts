/** Whether a path leads into an installed package, which "npm ci" writes afresh and pnpm shares between projects. */
export function isInInstalledPackage(path: string | undefined): boolean {
  return /(?:^|[\\/])node_modules[\\/]/.test(path ?? "");
}
