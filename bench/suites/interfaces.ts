import { resolve } from "node:path";
import { idOf, LARGE, projectOf, SMALL } from "../support/project.ts";
import { CLI, type Scratch, TOP } from "../support/scratch.ts";
import { type Figure, inStarts, letFilesSettle, nodeStart, STARTS, type Trial, timeOf } from "../support/timing.ts";

const PROJECTS = {
  "50 entries": SMALL,
  "10,000 entries": LARGE,
  "1,000 rules": { entries: 50, merges: 50, rules: 1000 },
};
const PATH = "src/part-3/a.ts";
const ROUNDS = 3;

/** The commands that need no other program, and that no other suite times in all three projects. */
const COMMANDS: string[][] = [
  ["--help"],
  ["check"],
  ["check", "HEAD~5..HEAD"],
  ["report", "HEAD~5..HEAD"],
  ["index", "--check"],
  ["list"],
  ["show", idOf(7)],
  ["search", "cache"],
  ["why", PATH],
  ["stats"],
  ["suggest", "HEAD~5..HEAD"],
  ["context", "--path", PATH],
  ["context", "--query", "how do we key the cache"],
  ["rule", "list"],
  ["rule", "scan"],
  ["rfc", "list"],
  ["pack", "list"],
  ["verify"],
  ["adapt"],
  ["doctor"],
  ["site", "--out", `${TOP}/site`],
  ["add", "--title", "The cache served a stale locale"],
  ["promote", idOf(4), "--rule", "Key the cache by locale."],
  ["rule", "add", "locale", "--title", "Key the cache by locale", "--path", "src/**", "--body", "Always."],
  ["propose", "locale", "--title", "Key the cache by locale", "--path", "src/**", "--body", "Always."],
  ["remember", "The cache is keyed by locale."],
  ["rfc", "new", "Key the cache by locale"],
];

const LIBRARY_CALLS: [method: string, argument?: unknown][] = [
  ["check"],
  ["show", idOf(7)],
  ["list"],
  ["search", "cache"],
  ["why", PATH],
  ["context", { path: PATH }],
];

const MCP_CALLS: [tool: string, input: object][] = [
  ["context", { path: [PATH] }],
  ["search", { query: "cache" }],
];

function commandTrial(scratch: Scratch, args: readonly string[]): Trial {
  return () => {
    if (scratch.git("status", "--porcelain") !== "") {
      scratch.git("reset", "-q", "--hard");
      scratch.git("clean", "-qfd");
      letFilesSettle();
    }
    return () => scratch.cli(...args);
  };
}

/** Both programs make a call five times, and print the milliseconds that the last three took on average. */
const timing = (call: string): string =>
  `let start; for (let at = 0; at < 5; at++) { if (at === 2) start = performance.now(); await ${call}; }
  console.log((performance.now() - start) / 3);`;

function libraryProgram(method: string, argument: unknown): string {
  return `const project = await (await import(${JSON.stringify(resolve("dist/library/index.js"))})).open(".");
  ${timing(`project.${method}(${JSON.stringify(argument) ?? ""})`)}`;
}

function mcpProgram(name: string, input: object): string {
  const from = (path: string): string => JSON.stringify(import.meta.resolve(`@modelcontextprotocol/${path}`));
  return `const [{ Client }, { StdioClientTransport }] = [await import(${from("client")}), await import(${from("client/stdio")})];
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: "node", args: [${JSON.stringify(CLI)}, "mcp"] }));
  const call = async (tool) => { if ((await client.callTool(tool)).isError) throw new Error("The tool failed."); };
  ${timing(`call(${JSON.stringify({ name, arguments: input })})`)}
  await client.close();`;
}

function callInStarts(scratch: Scratch, program: string): number {
  const start = Math.min(...Array.from({ length: ROUNDS }, () => timeOf(nodeStart(scratch))));
  return Number(scratch.run("node", ["--input-type=module", "-e", program])) / start;
}

/** Each way in, with warm caches. A call to the library or the MCP server is timed in a process that is already running. */
export function* interfaces(): Generator<Figure> {
  function* inEach(work: string, measure: (scratch: Scratch) => number): Generator<Figure> {
    for (const [name, size] of Object.entries(PROJECTS))
      yield { work: `${work}, with ${name}`, value: measure(projectOf(size)), unit: STARTS };
  }
  for (const [method, argument] of LIBRARY_CALLS)
    yield* inEach(`the library's ${method}`, (scratch) => callInStarts(scratch, libraryProgram(method, argument)));
  for (const [tool, input] of MCP_CALLS)
    yield* inEach(`the MCP tool ${tool}`, (scratch) => callInStarts(scratch, mcpProgram(tool, input)));
  for (const args of COMMANDS)
    yield* inEach(args.slice(0, 2).join(" "), (scratch) => inStarts(scratch, commandTrial(scratch, args), ROUNDS));
  // The later suites measure the same repositories.
  for (const size of Object.values(PROJECTS)) commandTrial(projectOf(size), [])();
}
