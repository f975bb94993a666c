import { isDerived } from "../../core/model/derived-table.ts";
import { mergeIndex } from "../../core/model/ledger/ledger-index.ts";
import { isTriggerIndex, mergeTriggerIndex } from "../../core/model/rules/trigger-index.ts";
import { spliceText } from "../../lib/base/bytes.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { blockContent, withBlock } from "../../lib/formats/marked-block.ts";
import { mergeFiles } from "../../lib/git/merge-text.ts";
import { readBytes, readText } from "../../lib/system/read.ts";
import { writeFile } from "../../lib/system/write.ts";
import { hasAgentsBlock, mergeAgentsBlocks } from "../../tools/clients/files/agents-block.ts";

/** Git's merge driver for the indexes and AGENTS.md. The result replaces `ours`. */
export async function run([base, ours, theirs]: string[]): Promise<ExitCode> {
  if (!base || !ours || !theirs) throw usageError("The merge driver takes three files: the base, ours and theirs.");
  const [baseText = "", ourText = "", theirText = ""] = [base, ours, theirs].map(readText);
  if (hasAgentsBlock(ourText) && hasAgentsBlock(theirText)) {
    const [baseBlock = "", ourBlock = "", theirBlock = ""] = [baseText, ourText, theirText].map((text) =>
      blockContent(text, "html"),
    );
    const block = await mergeAgentsBlocks(baseBlock, ourBlock, theirBlock);
    // Put the merged block in all three files, so that only the team's own text can conflict.
    for (const [file, text] of [
      [base, baseText],
      [ours, ourText],
      [theirs, theirText],
    ] as const)
      if (hasAgentsBlock(text)) writeFile(file, spliceText(readBytes(file), withBlock(text, block, "html")));
  }
  if ([ourText, theirText].some((text) => hasAgentsBlock(text) || !isDerived(text)))
    return (await mergeFiles(process.cwd(), base, ours, theirs)) ? EXIT.clean : EXIT.findings;
  writeFile(ours, (isTriggerIndex(ourText) ? mergeTriggerIndex : mergeIndex)(baseText, ourText, theirText));
  return EXIT.clean;
}
