import { resolve } from "node:path";
import { readBytes, statOf } from "../../files/read.ts";
import { wrongCall } from "../../text/failure.ts";
import { LIMITS } from "../../text/limits.ts";
import { decodeText } from "../../text/plain.ts";

export interface MessageFile {
  path: string;
  text: string;
  /** A message in a legacy encoding is read byte for byte, so that it can be written back unharmed. */
  encoding: "utf8" | "latin1";
}

export function readMessageFile(file: string | undefined): MessageFile {
  const path = resolve(file ?? "");
  const bytes = file !== undefined && (statOf(path)?.size ?? 0) <= LIMITS.blobBytes ? readBytes(path) : undefined;
  if (!bytes) throw wrongCall(`Can't read the message file "${file ?? ""}": it is missing, or over 64 MiB.`);
  const text = decodeText(bytes);
  // The diff that `commit -v` appends is not part of the message.
  const scissors = text.indexOf(" >8 ---");
  if ((scissors < 0 ? text.length : scissors) > LIMITS.messageBytes)
    throw wrongCall("The message is over 8 MiB. Put long logs in a file.");
  return text.includes("\uFFFD")
    ? { path, text: bytes.toString("latin1"), encoding: "latin1" }
    : { path, text, encoding: "utf8" };
}
