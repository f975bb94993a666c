import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createHash } from "node:crypto";
import { cannotVerify, type Failure } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { IS_DEBUGGING } from "../system/debug-log.ts";
import { gitFailure, startFailure, startGit } from "./process.ts";

export interface GitObject {
  id: string;
  type: string;
  /** Truncated for a blob larger than `LIMITS.blobBytes`. */
  content: Buffer;
}

export function isCutOff({ content }: GitObject): boolean {
  return content.length > LIMITS.blobBytes;
}

interface PendingRequest {
  resolve: (object: GitObject | undefined) => void;
  reject: (error: Error) => void;
}

export function missingObject(id: string): Failure {
  return cannotVerify(`this clone lacks the object ${id}.`, "git fetch --refetch");
}

/** The id that git gives an object. `idLength` is that of any id in the repository, and tells SHA-1 from SHA-256. */
export function objectIdOf(type: string, content: Buffer, idLength: number): string {
  const hash = createHash(idLength === 40 ? "sha1" : "sha256");
  return hash.update(`${type} ${content.length}\0`).update(content).digest("hex");
}

/** Reads any number of objects through one git process. Requests made in one tick are sent in one write. */
export class ObjectReader {
  private child: ChildProcessWithoutNullStreams | undefined;
  private waiting: PendingRequest[] = [];
  private answered = 0;
  private unsent = "";
  private header = "";
  private current: { id: string; type: string; left: number; kept: number; parts: Buffer[] } | undefined;
  private failure: Error | undefined;
  private isClosed = false;
  /** Objects that exist only in memory, so that an edit can be judged without writing to the repository. */
  readonly unwritten = new Map<string, GitObject>();

  constructor(
    private readonly cwd: string,
    private readonly env?: NodeJS.ProcessEnv,
  ) {}

  /** `name` is an object id or a revision, without line breaks. */
  find(name: string): Promise<GitObject | undefined> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.unsent === "") setImmediate(() => this.send());
    this.unsent += `contents ${name}\n`;
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  async read(id: string): Promise<GitObject> {
    const object = this.unwritten.get(id) ?? (await this.find(id));
    if (!object) throw missingObject(id);
    return object;
  }

  addUnwritten(type: string, content: Buffer, idLength: number): string {
    const id = objectIdOf(type, content, idLength);
    this.unwritten.set(id, { id, type, content });
    return id;
  }

  /** Starts git early, so that its start-up overlaps ours. */
  start(): ChildProcessWithoutNullStreams {
    if (this.child) return this.child;
    const args = ["cat-file", "--batch-command", "--buffer"];
    const child = startGit(this.cwd, args, this.env);
    let stderr = "";
    child.stdout.on("data", (chunk: Buffer) => this.receive(chunk));
    child.stderr.on("data", (chunk: Buffer) => {
      stderr += chunk.toString();
    });
    child.on("error", (error) => this.fail(startFailure(error)));
    child.on("close", () => this.fail(gitFailure(args, stderr)));
    this.child = child;
    // After a failure, pending work may get here after close(). A git left waiting for input would hang the command.
    if (this.isClosed) this.close();
    return child;
  }

  close(): void {
    this.isClosed = true;
    this.child?.stdin.end();
  }

  /** Lets this process exit before git has, unless the debug log waits for its line. */
  leave(): void {
    this.close();
    if (this.waiting.length > 0 || IS_DEBUGGING) return;
    this.child?.unref();
    for (const pipe of this.child?.stdio ?? []) pipe?.destroy();
  }

  private send(): void {
    this.start().stdin.write(`${this.unsent}flush\n`);
    this.unsent = "";
  }

  private fail(error: Error): void {
    this.failure ??= error;
    for (const { reject } of this.waiting.splice(0).slice(this.answered)) reject(this.failure);
  }

  private answer(object: GitObject | undefined): void {
    this.waiting[this.answered++]?.resolve(object);
    if (this.answered === this.waiting.length || this.answered > 4096) {
      this.waiting = this.waiting.slice(this.answered);
      this.answered = 0;
    }
  }

  private receive(chunk: Buffer): void {
    let at = 0;
    while (at < chunk.length)
      at = this.current ? this.receiveContent(chunk, at, this.current) : this.receiveHeader(chunk, at);
  }

  private receiveHeader(chunk: Buffer, at: number): number {
    const end = chunk.indexOf(10, at);
    this.header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;
    const [, id, type = "", size] = /^([\da-f]{40,}) (\w+) (\d+)$/.exec(this.header) ?? [];
    this.header = "";
    // A line feed follows the content.
    if (id) this.current = { id, type, left: Number(size) + 1, kept: 0, parts: [] };
    else this.answer(undefined);
    return end + 1;
  }

  private receiveContent(chunk: Buffer, at: number, current: NonNullable<ObjectReader["current"]>): number {
    const taken = Math.min(current.left, chunk.length - at);
    current.left -= taken;
    if (current.kept <= LIMITS.blobBytes || current.type !== "blob") {
      current.parts.push(chunk.subarray(at, at + taken - (current.left === 0 ? 1 : 0)));
      current.kept += taken;
    }
    if (current.left === 0) {
      const { id, type, parts } = current;
      this.current = undefined;
      this.answer({ id, type, content: parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts) });
    }
    return at + taken;
  }
}
