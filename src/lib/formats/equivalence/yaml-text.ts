import { readYaml } from "../yaml/yaml.ts";

/** Whether two YAML texts have the same data and comments, ignoring indentation and quoting. */
export function sameYaml(a: string, b: string): boolean {
  const meaningOf = (text: string): string => JSON.stringify([readYaml(text), text.match(/(?<=^|\s)#.*\S/gm)]);
  return readYaml(a).ok && meaningOf(a) === meaningOf(b);
}
