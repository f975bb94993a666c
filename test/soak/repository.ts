import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { filesOf, messageText } from "./texts.ts";

/*
 * A real repository, written in git's own formats without starting git: arranging a step with "git add" and
 * "git commit" would cost more than judging it. The product reads it through git, and soak.test.ts has git check it.
 */

let gitConfig: string | undefined;

/** It says which hash this git gives a new repository. */
function readGitConfig(dir) {
  const env = { ...process.env, GIT_DEFAULT_REF_FORMAT: "files" };
  execFileSync("git", ["init", "-q", "--template=", "-b", "main", dir], { env });
  return readFileSync(join(dir, ".git/config"), "utf8");
}

export class SoakRepository {
  private readonly folders = new Set();
  private readonly objects = new Map();
  private checkedOut = new Map();
  private time = 1_700_000_000;
  private readonly hash;

  constructor(readonly dir) {
    gitConfig ??= readGitConfig(dir);
    this.hash = gitConfig.includes("sha256") ? "sha256" : "sha1";
    this.write(".git/config", gitConfig);
  }

  private write(path, content) {
    const place = `${this.dir}/${path}`;
    const folder = dirname(place);
    if (!this.folders.has(folder)) mkdirSync(folder, { recursive: true });
    this.folders.add(folder);
    writeFileSync(place, content);
  }

  /** Gives the id as bytes. A tree's content is Latin-1, so that it can hold ids. */
  private writeObject(type, content) {
    if (this.objects.has(content)) return this.objects.get(content);
    const body = Buffer.from(content, type === "tree" ? "latin1" : "utf8");
    const object = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
    const id = createHash(this.hash).update(object).digest();
    const name = id.toString("hex");
    const packed = deflateSync(object, { level: 0, memLevel: 1, chunkSize: 2048 });
    this.write(`.git/objects/${name.slice(0, 2)}/${name.slice(2)}`, packed);
    this.objects.set(content, id);
    return id;
  }

  /** The files are sorted by path, which is git's order in a tree too. */
  private writeTree(files) {
    const children = new Map();
    for (const [path, text] of files) {
      const slash = path.indexOf("/");
      const name = path.slice(0, slash);
      if (slash < 0) children.set(path, text);
      else children.set(name, [...(children.get(name) ?? []), [path.slice(slash + 1), text]]);
    }
    const rows = [...children].map(([name, child]) =>
      Array.isArray(child)
        ? `40000 ${name}\0${this.writeTree(child).toString("latin1")}`
        : `100644 ${name}\0${this.writeObject("blob", child).toString("latin1")}`,
    );
    return this.writeObject("tree", rows.join(""));
  }

  writeCommit(commit) {
    const person = `${commit.author ?? "Test"} <test@example.com> ${this.time++} +0000`;
    const header = [
      `tree ${this.writeTree(sortedFiles(commit.state)).toString("hex")}`,
      ...commit.parents.map(({ id }) => `parent ${id}`),
      `author ${person}`,
      `committer ${person}`,
    ];
    // Commits with one subject would pass for a change and its backport.
    const message = messageText(commit.message).replace("\n", ` ${this.time}\n`);
    commit.id = this.writeObject("commit", `${header.join("\n")}\n\n${message}`).toString("hex");
    return commit;
  }

  setBranch(name, commit) {
    if (commit) this.write(`.git/refs/heads/${name}`, `${commit.id}\n`);
    else rmSync(`${this.dir}/.git/refs/heads/${name}`);
  }

  setRemoteBranch(remote, name, commit) {
    this.write(`.git/refs/remotes/${remote}/${name}`, `${commit.id}\n`);
  }

  /** Puts a state in the index and the working tree of a branch, in the middle of a merge if one is given. */
  checkOut(branch, state, merging) {
    this.write(".git/HEAD", `ref: refs/heads/${branch}\n`);
    if (merging) this.write(".git/MERGE_HEAD", `${merging.id}\n`);
    else rmSync(`${this.dir}/.git/MERGE_HEAD`, { force: true });
    const files = new Map(sortedFiles(state));
    for (const path of this.checkedOut.keys()) if (!files.has(path)) rmSync(`${this.dir}/${path}`);
    for (const [path, text] of files) if (this.checkedOut.get(path) !== text) this.write(path, text);
    this.checkedOut = files;
    this.writeIndex(files);
  }

  /** After a command has written to the working tree, the next checkout starts from what is there. */
  forgetFiles(paths) {
    this.checkedOut = new Map(paths.map((path) => [path, undefined]));
  }

  /** Version 2, with no times or sizes, as "git read-tree" leaves it. */
  private writeIndex(files) {
    const header = Buffer.from("DIRC\0\0\0\x02\0\0\0\0");
    header.writeUInt32BE(files.size, 8);
    const rows = [...files].map(([path, text]) => {
      const id = this.writeObject("blob", text);
      const row = Buffer.alloc((42 + id.length + path.length + 8) & ~7);
      row.writeUInt32BE(0o100644, 24);
      id.copy(row, 40);
      row.writeUInt16BE(path.length, 40 + id.length);
      row.write(path, 42 + id.length);
      return row;
    });
    const index = Buffer.concat([header, ...rows]);
    this.write(".git/index", Buffer.concat([index, createHash(this.hash).update(index).digest()]));
  }
}

function sortedFiles(state) {
  return [...filesOf(state)].sort(([one], [other]) => (one < other ? -1 : 1));
}
