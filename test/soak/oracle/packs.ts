import { isInPack, keysOf, MANIFEST_PATH, rulePath, same } from "../state.ts";
import { fault } from "./change.ts";

/** The pack's rules that differ from its manifest, are missing, or were added by hand, and a manifest that is missing. */
function modifiedIn({ rules, packs: { org } }) {
  const names = keysOf(rules, org?.rules).filter(isInPack);
  if (!org) return names.length > 0 ? [MANIFEST_PATH] : [];
  return names.filter((name) => !same(rules[name], org.rules[name])).map(rulePath);
}

export const packFaultsAt = ({ state }) => modifiedIn(state).map((path) => fault("pack-modified", path));

/** Damage that had landed before blocks nobody, unless the change edits that file again. */
export function packFaults({ target, bases, result, changes }) {
  const old = [target, ...bases].flatMap(({ state }) => modifiedIn(state));
  const ruleAt = ({ rules }, path) => Object.entries(rules).find(([name]) => rulePath(name) === path);
  return packFaultsAt(result).filter(({ subject }) => !old.includes(subject) || changes((one) => ruleAt(one, subject)));
}
