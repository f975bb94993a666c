import { Repository } from "../../lib/git/repository.ts";
import { printStderr } from "../../terminal/print.ts";
import { serveMcp } from "../mcp/server.ts";

export async function run(): Promise<void> {
  // A client may start in a subfolder, and the tools' paths start at the top.
  const repository = await Repository.openWorkingTree(process.cwd());
  repository.close();
  if (process.stdin.isTTY)
    printStderr("Waiting for an MCP client on standard input. To register this with yours: adapt --apply --with mcp");
  await serveMcp(repository.root);
}
