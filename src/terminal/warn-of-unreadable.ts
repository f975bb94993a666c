import { type EntryList, invalidEntryText } from "../core/store/ledger/named-entries.ts";
import { printStderr } from "./print.ts";
export function warnOfUnreadable(unreadable: EntryList["unreadable"]): void {
  for (const file of unreadable) printStderr(`warning ${invalidEntryText(file)}`);
}
