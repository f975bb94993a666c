import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { everyFileHasQuickTest } from "./test/support/quick-tests.ts";

export default defineConfig({
  define: { LEDGERLINE_VERSION: JSON.stringify(readFileSync("VERSION", "utf8").trim()) },
  plugins: [everyFileHasQuickTest],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/real/**"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 120_000,
    // The default of one second would fail on a busy machine.
    expect: { poll: { timeout: 100_000 } },
    // Most of the time goes to git and the CLI, in processes of their own.
    maxWorkers: "100%",
    isolate: false,
  },
});
