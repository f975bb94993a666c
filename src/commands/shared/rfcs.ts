import { listFiles, placeInside, readProjectText } from "../../files/read.ts";
import { type Rfc, readRfc, rfcNumberOfName } from "../../kernel/rfc.ts";
import type { Project } from "./project.ts";

export function workingRfcs({ repository: { root }, policy }: Project): Rfc[] {
  return listFiles(placeInside(root, policy.kernel.rfcs), () => false).flatMap((name) => {
    const [number, path] = [rfcNumberOfName(name), `${policy.kernel.rfcs}/${name}`];
    return number === undefined ? [] : [readRfc(number, path, readProjectText(root, path) ?? "")];
  });
}
