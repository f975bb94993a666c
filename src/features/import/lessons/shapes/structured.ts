import { isKeyMap } from "../../../../lib/formats/key-map.ts";

/** One text for each key of an object, or each item of a list. */
function itemsOf(value: object): string[] {
  if (Array.isArray(value))
    return value.map((item) => (typeof item === "object" && item ? itemsOf(item).join("\n") : outlineText(item)));
  return Object.entries(value).map(([key, item]) => {
    const text = outlineText(item);
    return `${key}:${text.startsWith("- ") ? "\n" : " "}${text}`.trimEnd();
  });
}

/** A value that a person wrote, such as a timeline in YAML, as a nested Markdown list. */
export function outlineText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object") return String(value);
  const items = itemsOf(value);
  // Only names, such as labels, can share a line. Sentences would run together.
  return items.some((item) => /[\n,:]|[.!?。]$|(?: \S+){5}/.test(item))
    ? items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n")
    : items.join(", ");
}

/** The text of a node in Atlassian Document Format, in which Jira's API gives a description. */
function documentText(node: unknown): string {
  if (!isKeyMap(node)) return "";
  const { type, text, content, attrs, marks } = node;
  const link = [marks].flat().find((mark) => isKeyMap(mark) && mark.type === "link");
  if (typeof text === "string") return isKeyMap(link) && isKeyMap(link.attrs) ? `[${text}](${link.attrs.href})` : text;
  if (type === "hardBreak") return "\n";
  if (!Array.isArray(content)) return isKeyMap(attrs) ? String(attrs.text ?? attrs.url ?? attrs.alt ?? "") : "";
  const parts = content.map(documentText);
  if (type === "codeBlock") return `\`\`\`\n${parts.join("")}\n\`\`\``;
  if (/List$/.test(String(type)))
    return parts.map((part) => `${type === "orderedList" ? "1." : "-"} ${part.replaceAll("\n", "\n   ")}`).join("\n");
  if (type === "tableRow") return parts.join(" | ");
  return /^(?:paragraph|heading|taskItem)$/.test(String(type)) ? parts.join("") : parts.filter(Boolean).join("\n\n");
}

const isDocument = (value: unknown): boolean => isKeyMap(value) && value.type === "doc" && Array.isArray(value.content);

/** Whether a value holds objects, and so more than `plainText` keeps. */
export function isStructured(value: unknown): boolean {
  return Array.isArray(value) ? value.some(isStructured) : isKeyMap(value) && !isDocument(value);
}

/** The keys under which trackers name a status, a label, a person or a milestone. */
const NAME_KEYS = ["displayName", "name", "login", "title", "value", "key"];

/** A value of an export as text. An object gives only its name, or nothing. */
export function plainText(value: unknown): string {
  if (Array.isArray(value)) return outlineText(value.map(plainText).filter(Boolean));
  if (!isKeyMap(value)) return outlineText(value);
  if (isDocument(value)) return documentText(value);
  return (
    NAME_KEYS.map((key) => value[key]).find((name): name is string => typeof name === "string" && name !== "") ?? ""
  );
}

/** The objects that a CSV cell holds as JSON, or else the cell. */
export function parsedCell(cell: string): unknown {
  try {
    return /^\[?\s*\{\s*"/.test(cell) ? JSON.parse(cell) : cell;
  } catch {
    return cell;
  }
}
