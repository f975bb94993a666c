// Node loads this first, through NODE_OPTIONS, in a command and in the hooks that it starts. It counts their writes
// and their writing git calls in the file FAULT_LOG, and brings FAULT about at the one that is number FAULT_AT.
// A kill at a call that only reads leaves what a kill at the next write leaves, so those are not counted.
const childProcess = require("node:child_process");
const crypto = require("node:crypto");
const fs = require("node:fs");

const { FAULT, FAULT_AT, FAULT_LOG } = process.env;
const real = { ...fs };
const WRITING_GIT =
  /^(?:-c \S+ )*(?:add|branch --quiet -D|checkout-index|commit|config --local --(?:re|un)|fast-import|hash-object -w|init|merge |merge-file|read-tree|rm|update-index|update-ref|worktree add|write-tree)/;
const CACHE = /ledgerline\/(?:cache|agents|serving)\b/;

// Two runs must give the same bytes, so IDs and days are fixed.
let draws = 0;
crypto.randomBytes = (size) => crypto.createHash("sha512").update(`draw ${draws++}`).digest().subarray(0, size);
globalThis.Date = new Proxy(Date, {
  construct: (Real, args) => (args.length > 0 ? new Real(...args) : new Real(2026, 11, 2, 12)),
});

/** Counts a point, and says where it lies from the fault's: below 0, at 0, or above. */
function count(name) {
  real.appendFileSync(FAULT_LOG, `${name.replaceAll("\n", " ")}\n`);
  return real.readFileSync(FAULT_LOG, "utf8").split("\n").length - 2 - Number(FAULT_AT ?? Infinity);
}

/** As Node's own error, it has no path where the file could be opened. */
function noSpace(syscall, path) {
  const message = `ENOSPC: no space left on device, ${/^(?:write|append)/.test(syscall) ? "write" : `${syscall} '${path}'`}`;
  return Object.assign(new Error(message), { code: "ENOSPC", syscall, path });
}

const halfWrite = (path, content) => real.appendFileSync(path, content.slice(0, content.length >> 1));
/** By function: which argument is written, whether it goes on failing once the disk is full, and what a cut leaves. */
const WRITES = {
  writeFileSync: {
    at: 0,
    needsSpace: true,
    cut: (path, content) => real.writeFileSync(path, "") ?? halfWrite(path, content),
  },
  appendFileSync: { at: 0, needsSpace: true, cut: halfWrite },
  copyFileSync: { at: 1, needsSpace: true, cut: (from, to) => halfWrite(to, real.readFileSync(from)) },
  mkdirSync: { at: 0, needsSpace: true, isIdle: (path) => real.existsSync(path) },
  mkdtempSync: { at: 0, needsSpace: true },
  symlinkSync: { at: 1, needsSpace: true },
  linkSync: { at: 1, needsSpace: true },
  renameSync: { at: 1 },
  rmSync: { at: 0, frees: true, isIdle: (path) => !real.existsSync(path) },
};

// Node's own functions call each other.
let isInside = false;
for (const [name, { at, needsSpace, frees, isIdle, cut }] of Object.entries(WRITES)) {
  fs[name] = (...args) => {
    if (isInside) return real[name](...args);
    isInside = true;
    try {
      const path = String(args[at]);
      if (CACHE.test(path) && FAULT === "no caches" && !frees) throw noSpace(name, path);
      const distance = CACHE.test(path) || isIdle?.(path) ? -1 : count(`${name} ${path}`);
      const fails = FAULT === "full" && !frees && (distance === 0 || (distance > 0 && needsSpace));
      if (fails || (distance === 0 && FAULT === "SIGKILL")) cut?.(...args);
      if (fails) throw noSpace(name, path);
      if (distance === 0 && FAULT.startsWith("SIG")) process.kill(process.pid, FAULT);
      return real[name](...args);
    } finally {
      isInside = false;
    }
  };
}

fs.statfsSync = (path) => {
  const isFull = FAULT === "full" && real.readFileSync(FAULT_LOG, "utf8").split("\n").length - 1 > Number(FAULT_AT);
  return { ...real.statfsSync(path), ...(isFull && { bavail: 0 }) };
};

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  if (program !== "git" || !WRITING_GIT.test(args.join(" "))) return spawn(program, args, options);
  isInside = true;
  const distance = count(`git ${args.join(" ")}`);
  isInside = false;
  // Git holds the test's pipe open, so the test waits for one that outlives a killed command.
  const held = { ...options, stdio: ["pipe", "pipe", "pipe", 2] };
  const inShell = (script) => spawn("sh", ["-c", script, "sh", ...args], held);
  // It is the real git, whose files can't grow.
  if (FAULT === "full" && distance >= 0) return inShell(`trap "" XFSZ; ulimit -f 0; FAULT_LOG=/dev/null exec git "$@"`);
  if (distance === 0 && FAULT.startsWith("SIG")) process.kill(process.pid, FAULT);
  // Ctrl-C reaches git too.
  return distance === 0 && FAULT === "SIGINT" ? inShell("kill -INT $$") : spawn(program, args, held);
};
