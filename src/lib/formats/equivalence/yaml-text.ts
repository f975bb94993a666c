import { readYaml } from "../yaml/yaml.ts";

/** The same data and the same comments, however a formatter has indented and quoted them. */
export function sameYaml(a: string, b: string): boolean {
  const meaningOf = (text: string): string => JSON.stringify([readYaml(text), text.match(/(?<=^|\s)#.*\S/gm)]);
  return readYaml(a).ok && meaningOf(a) === meaningOf(b);
}
