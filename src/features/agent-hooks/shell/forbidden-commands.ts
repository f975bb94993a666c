import { loadCommandGuards } from "../../../core/gates/shell-command.ts";
import { kindOfGuard } from "../../../core/guards/registry.ts";
import type { AgentDocument } from "../../../core/model/rules/document.ts";
import { clip, oneLine, unique } from "../../../lib/base/text.ts";
import type { SimpleCommand } from "../../../lib/formats/simple-commands.ts";
import { pathWithin } from "../../../lib/system/read.ts";
import type { Answer } from "../../../tools/clients/event.ts";
import { findCheckout, folderAfterCds } from "../agent-checkout.ts";

/** The rule's own text, which often says what to do instead. Its parser is loaded only when a command matches. */
async function loadOwnWords(rule: AgentDocument): Promise<string> {
  const { ownAtomsOf } = await import("../../../core/model/context/atoms.ts");
  const texts = ownAtomsOf(rule).map(({ text }) => text);
  return clip(texts.join("\n"), 1000);
}

/** Each command is checked against the guards of the agent's folder, and of the folder in which it runs. */
export async function judgeCommands(commands: readonly SimpleCommand[], folder: string): Promise<Answer> {
  const places = commands.map(({ folders }) => folderAfterCds(folder, folders));
  const warnings: string[] = [];
  for (const place of unique([folder, ...places])) {
    const checkout = await findCheckout(place, folder);
    if (!checkout) continue;
    const { repository, reader, policy, tool, word } = checkout;
    const reached = commands.filter((_, at) => place === folder || places[at] === place);
    const guards = await loadCommandGuards(reader, policy, pathWithin(repository.root, place) ?? "");
    for (const { rule, guard, onlyWarns } of guards) {
      const kind = kindOfGuard(guard);
      const command = reached.findLast((one) => kind.judgeCommand?.(guard.value, one, guard));
      if (!command) continue;
      const quoted = clip(oneLine([command.typed, ...command.args].join(" ")), 200);
      const { says, advice } = kind.words({ how: "match", quoted, tool, isCommitted: false });
      const reason = [`The rule ${rule.name} ${says}`, `${rule.title} (${word(rule.path)})`, await loadOwnWords(rule)]
        .filter(Boolean)
        .join("\n");
      if (!onlyWarns) return { refusal: `${reason}\nNo part of the line was run. ${advice}` };
      warnings.push(`A warning from Ledgerline. ${reason}`);
    }
  }
  return warnings.length > 0 ? { context: unique(warnings).join("\n\n") } : {};
}
