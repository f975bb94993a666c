import { valueOr } from "../../../lib/base/result.ts";
import { byText } from "../../../lib/base/text.ts";
import { PACKS_DIR, placeInPack } from "../../model/packs/names.ts";
import { listFolders, readFiles, type Snapshot } from "../snapshot.ts";
import {
  isPackContent,
  MANIFEST_NAME,
  type PackDamage,
  type PackManifest,
  packDamageIn,
  readManifest,
} from "./manifest.ts";

export interface InstalledPack {
  name: string;
  /** Undefined where it is missing or can't be read, which `damage` then says. */
  manifest: PackManifest | undefined;
  /** By path in the pack's folder. Undefined stands for a link. */
  texts: Map<string, string | undefined>;
  damage: PackDamage[];
}

/** Reads every pack, or those in `names`, and checks their checksums. Rules are served by `loadRules`, not from here. */
export async function loadPacks(snapshot: Snapshot, names?: readonly string[]): Promise<InstalledPack[]> {
  const files = (await listFolders(snapshot, [PACKS_DIR])).filter(({ path }) => {
    const place = placeInPack(path);
    return place && isPackContent(place.file) && (names?.includes(place.pack) ?? true);
  });
  const textsByPack = new Map<string, InstalledPack["texts"]>();
  for (const [path, text] of await readFiles(files)) {
    const { pack = "", file = "" } = placeInPack(path) ?? {};
    textsByPack.set(pack, (textsByPack.get(pack) ?? new Map()).set(file, text));
  }
  return [...textsByPack]
    .sort(([a], [b]) => byText(a, b))
    .map(([name, texts]) => ({
      name,
      manifest: valueOr(readManifest(texts.get(MANIFEST_NAME) ?? "")),
      texts,
      damage: packDamageIn(texts),
    }));
}
