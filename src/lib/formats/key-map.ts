/** A JSON object or a YAML map, once parsed. */
export type KeyMap = Record<string, unknown>;

export function isKeyMap(value: unknown): value is KeyMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
