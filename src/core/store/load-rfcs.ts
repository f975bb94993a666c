import { valueOr } from "../../lib/base/result.ts";
import { byText } from "../../lib/base/text.ts";
import type { Policy } from "../model/config/schema.ts";
import { type Rfc, readRfc, rfcNumberOfName } from "../model/kernel/rfc.ts";
import { loadConfig } from "./load-config.ts";
import type { Snapshot } from "./snapshot.ts";

export type LoadedRfc = Rfc & { text: string };

/** Loads the RFCs from the folder that the snapshot's own config names, since a change may move them. */
export async function loadRfcs(snapshot: Snapshot, fallback: Policy): Promise<LoadedRfc[]> {
  const folder = (valueOr(await loadConfig(snapshot)) ?? fallback).kernel.rfcs;
  const files = (await (await snapshot.listFolder(folder)).files()).sort((a, b) => byText(a.path, b.path));
  const rfcs = files.map(async ({ path, read }) => {
    const number = rfcNumberOfName(path);
    if (number === undefined) return [];
    const text = (await read()) ?? "";
    return [{ ...readRfc(number, `${folder}/${path}`, text), text }];
  });
  return (await Promise.all(rfcs)).flat();
}
