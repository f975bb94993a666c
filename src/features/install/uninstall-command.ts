import { requirePerson } from "../../core/apply/run-operation.ts";
import { Repository } from "../../lib/git/repository.ts";
import { print } from "../../terminal/print.ts";
import { AGENT_SUPPORT } from "../../tools/clients/support.ts";
import { openServer } from "./install-hooks-command.ts";
import { planText } from "./plan-text.ts";
import { uninstall } from "./uninstall.ts";

const DONE = "Uninstalled. The ledger, the kernel, the config and your own files are still here. Nothing is committed.";

export async function run({ server }: { server?: string }): Promise<void> {
  requirePerson({ agents: AGENT_SUPPORT }, "Uninstalling");
  const { items, advice } = await uninstall(
    await (server === undefined ? Repository.open(process.cwd()) : openServer(server)),
  );
  print(
    items.length === 0 ? "Ledgerline is not installed here." : [planText(items, false), ...advice, DONE].join("\n\n"),
  );
}
