import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const CLI = resolve("dist/release/bin/ledgerline");
export const TOP = mkdtempSync(join(tmpdir(), "ledgerline-bench-"));
process.on("exit", () => rmSync(TOP, { recursive: true, force: true }));
writeFileSync(
  join(TOP, ".gitconfig"),
  "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n",
);

/** Extra certificates would triple the unit, and flatter every ratio. So would an agent's or CI's variables skew the work. */
const ENV = {
  PATH: process.env.PATH?.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
  HOME: TOP,
  GIT_CONFIG_NOSYSTEM: "1",
};

/** A throwaway repository. */
export class Scratch {
  readonly dir: string;

  constructor(name: string) {
    this.dir = join(TOP, name);
    mkdirSync(this.dir);
    this.git("init", "-qb", "main");
  }

  attempt(command: string, args: readonly string[], input?: string, quiet = false): SpawnSyncReturns<string> {
    return spawnSync(command, args, {
      cwd: this.dir,
      env: ENV,
      input,
      encoding: "utf8",
      maxBuffer: 1 << 30,
      stdio: ["pipe", quiet ? "ignore" : "pipe", "pipe"],
    });
  }

  /** A run that fails did other work than the one to be timed, so it ends the benchmark. */
  run(command: string, args: readonly string[], input?: string, quiet = false): string {
    const { status, stdout, stderr } = this.attempt(command, args, input, quiet);
    if (status !== 0) throw new Error(`${command} ${args.join(" ")} exited ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  git(...args: string[]): string {
    return this.run("git", args);
  }

  /** Git with no hook and no merge driver. */
  bareGit(...args: string[]): string {
    return this.git("-c", "core.hooksPath=/dev/null", "-c", "merge.ledgerline.driver=true", ...args);
  }

  cli(...args: string[]): string {
    return this.run("node", [CLI, ...args]);
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), text);
  }

  forgetCaches(): void {
    rmSync(join(this.dir, ".git/ledgerline/cache"), { recursive: true, force: true });
  }

  /** The command's peak resident memory in MB, as Node itself reports it. */
  peakMemory(...args: string[]): number {
    const probe = join(TOP, "memory.cjs");
    writeFileSync(probe, 'process.on("exit", () => console.error("\\n" + process.resourceUsage().maxRSS));');
    return (
      Number(
        this.attempt("node", ["--require", probe, CLI, ...args], "", true)
          .stderr.trim()
          .split("\n")
          .at(-1),
      ) / 1024
    );
  }
}
