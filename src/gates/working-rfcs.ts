import type { Policy } from "../config/policy.ts";
import { listFiles, placeInside, readProjectText } from "../files/read.ts";
import type { Repository } from "../git/repository.ts";
import type { Rfc } from "../kernel/rfc.ts";
import { readRfc, rfcNumberOfName } from "../kernel/rfc.ts";

export function workingRfcs({ repository: { root }, policy }: { repository: Repository; policy: Policy }): Rfc[] {
  return listFiles(placeInside(root, policy.kernel.rfcs), () => false).flatMap((name) => {
    const [number, path] = [rfcNumberOfName(name), `${policy.kernel.rfcs}/${name}`];
    return number === undefined ? [] : [readRfc(number, path, readProjectText(root, path) ?? "")];
  });
}
