import { isMap, isSeq, LineCounter, parseDocument, visit, type YAMLMap } from "yaml";
import { ok, type ParseResult, parseError } from "../../../../lib/base/result.ts";
import { unlessTooDeep } from "../../../../lib/base/runaway.ts";
import { counted } from "../../../../lib/base/text.ts";
import { isKeyMap } from "../../../../lib/formats/key-map.ts";
import { shellWord } from "../../../../lib/formats/shell-word.ts";
import { lineOfYamlError } from "../../../../lib/formats/yaml/syntax-fault.ts";
import type { ReadingChoices } from "../choices.ts";
import { type LessonsFile, leftOut } from "../lesson.ts";
import { columnsOf } from "./columns.ts";
import { lessonsOfTable } from "./exported.ts";
import { isStructured, outlineText } from "./structured.ts";

/** An object's keys and values. Jira, JSON:API and GraphQL put most of them one level down, under these keys. */
function entriesOf(object: object): [string, unknown][] {
  const isWrapper = ([key, value]: [string, unknown]): boolean =>
    /^(?:fields|attributes|node)$/.test(key) && isKeyMap(value);
  const entries = Object.entries(object);
  return [
    ...entries.filter(isWrapper).flatMap(([, value]) => Object.entries(value)),
    ...entries.filter((one) => !isWrapper(one)),
  ];
}

/** An inner object's keys as columns, such as "event.headline", so that `--column` can name one. */
function withInnerKeys([key, value]: [string, unknown]): [string, unknown][] {
  if (!isKeyMap(value) || !isStructured(value)) return [[key, value]];
  return Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item]);
}

const LIST_KEY = /^(?:incidents|lessons|learnings|entries|issues|items)$/i;

const keysOf = (node: unknown): string[] => (isMap(node) ? node.items.map(({ key }) => String(key)) : []);

/** Reads YAML, and JSON, which is YAML too: a list of objects, alone or under one key, or one object. */
export function readListedLessons(
  text: string,
  format: "JSON" | "YAML",
  { column: chosen = {}, under, each }: ReadingChoices = {},
): ParseResult<LessonsFile> {
  const lineCounter = new LineCounter();
  const schema = format === "JSON" ? "json" : "failsafe";
  // `prettyErrors` quotes the line for every error, which is slow on an export that is one long line.
  const document = unlessTooDeep(() => parseDocument(text, { lineCounter, schema, prettyErrors: false }));
  if (!document) return parseError(`this ${format} nests too deeply. Export the incidents alone.`);
  const lineOf = (offset = 0): number => lineCounter.linePos(offset).line - 1;
  const [error] = document.errors;
  if (error) {
    const advice = format === "YAML" ? " Check this line's indent and quotes." : "";
    return parseError(`it is not valid ${format}: ${error.message}.${advice}`, lineOfYamlError(text, error));
  }
  // YAML would cut `title: Worker #4 hung` to "Worker". A real comment has a space after its "#".
  if (format === "YAML")
    visit(document, {
      Scalar: (_, node) => {
        const rest = node.type === "PLAIN" && /^ +#\S.*/.exec(text.slice(node.range?.[1], node.range?.[2]))?.[0];
        if (rest) node.value = `${node.value}${rest.trimEnd()}`;
      },
    });
  const top = document.contents;
  const pairs = isMap(top) ? top.items : [];
  const own = columnsOf(keysOf(top), [], chosen);
  const lists = pairs.filter(({ value }) => isSeq(value) && value.items.some(isMap));
  const objectsByKey = lists.map(({ key, value }): [string, unknown[]] => [
    String(key),
    isSeq(value) ? value.items.filter(isMap) : [],
  ]);
  const flags = objectsByKey
    .map(([key, objects]) => `\n  --under ${shellWord(key)}  ${counted(objects.length, "entry", "entries")}`)
    .join("");
  const holder = lists.find(({ key }) => (under ? String(key) === under : LIST_KEY.test(String(key))));
  if (under && !holder)
    return parseError(
      `no list of objects has the key "${under}". ${flags ? `Pick one:${flags}` : 'Leave out "--under".'}`,
    );
  const pair = holder ?? (lists.length === 1 && own.title < 0 ? lists[0] : undefined);
  // A board has a name, as one incident does, but no date, and its cards have names too.
  const mayBeBoard =
    own.date < 0 && objectsByKey.some(([, [first]]) => columnsOf(keysOf(first), [], chosen).title >= 0);
  if (!pair && lists.length > 0 && (own.title < 0 || (mayBeBoard && each !== "file")))
    return parseError(
      `it is not clear which list holds the incidents. Pick one:${flags}${own.title < 0 ? "" : "\n  --each file  1 entry"}`,
    );
  const list = pair?.value ?? top;
  const items: unknown[] = isSeq(list) ? list.items : isMap(top) ? [top] : [];
  if (isSeq(list) && items.length === 0)
    return ok({ lessons: [], remarks: [{ kind: "skipped", message: "It is empty." }] });
  if (items.length === 0 || !items.every(isMap))
    return parseError(`this ${format} is not one list of objects. Export the incidents alone, each with a title.`);
  try {
    const entries = (items as YAMLMap[]).map((item) => entriesOf(item.toJS(document)));
    const hasTitle = columnsOf([...new Set(entries.flat().map(([key]) => key))], [], chosen).title >= 0;
    const objects = (items as YAMLMap[]).map((item, at) => ({
      values: new Map(hasTitle ? entries[at] : entries[at]?.flatMap(withInnerKeys)),
      from: lineOf(item.range?.[0]),
    }));
    const header = [...new Set(objects.flatMap(({ values }) => [...values.keys()]))];
    const rows = objects.map(({ values, from }) => ({
      cells: header.map((key) => values.get(key)),
      from,
      to: from + 1,
    }));
    const beside = (pair ? pairs : []).filter((one) => one !== pair);
    const remarks = beside.map(({ key, value }) =>
      leftOut(lineOf(key.range[0]), [`${key}: ${outlineText(value?.toJS(document))}`]),
    );
    return lessonsOfTable({ header, rows, remarks, isAlone: !isSeq(list), isHandWritten: format === "YAML" }, chosen);
  } catch (thrown) {
    return parseError(`this ${format} can't be read: ${(thrown as Error).message}.`);
  }
}
