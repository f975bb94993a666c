/** Size limits. Each is far above real use, and keeps a hostile or mistaken file from stalling a commit. */
export const LIMITS = {
  documentBytes: 1024 * 1024,
  yamlBytes: 64 * 1024,
  yamlDepth: 32,
  yamlAliases: 100,
  patternLength: 4000,
  messageBytes: 8 * 1024 * 1024,
  importBytes: 32 * 1024 * 1024,
  /** The download of a pack's source: one commit, compressed. */
  sourceBytes: 256 * 1024 * 1024,
  packBytes: 16 * 1024 * 1024,
  packFiles: 5000,
  blobBytes: 64 * 1024 * 1024,
} as const;

/** How long one run of a project's tests or of its command may take, unless `--timeout` says otherwise. */
export const RUN_SECONDS = 300;
