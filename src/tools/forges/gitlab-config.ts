import { type Document, isCollection, isMap, parseAllDocuments, type Tags, visit } from "yaml";
import { escapePattern } from "../../lib/formats/escape-pattern.ts";
import { isKeyMap, type KeyMap } from "../../lib/formats/key-map.ts";
import type { ProjectFiles } from "./forge.ts";

export interface PipelineJob {
  name: string;
  /** The job's keys, merged with those that it inherits through `extends`. */
  keys: KeyMap;
  /** True if the job extends one from a file that can't be read here. */
  isPartial: boolean;
}

/** A project's GitLab pipeline, as far as its own files show it. */
export interface PipelineConfig {
  /** The top-level keys of all its files, merged as GitLab merges them. */
  merged: KeyMap;
  jobs: PipelineJob[];
  /** The local files that the pipeline includes, even missing ones. */
  included: string[];
  /** The includes that are elsewhere, missing, invalid or conditional. */
  unread: string[];
}

const GLOBAL_KEYS = new Set(
  "after_script before_script cache default image include services spec stages variables workflow".split(" "),
);
/** GitLab's limit for `extends`, which is above its limit for `!reference`. The limit also stops a cycle. */
const MAX_DEPTH = 11;
const REFERENCE = "!reference";
const TAGS: Tags = [{ tag: REFERENCE, collection: "seq", resolve: (path) => ({ [REFERENCE]: path.toJSON() }) }];

/** GitLab lets a repeated key replace the earlier one. */
const OPTIONS = { customTags: TAGS, uniqueKeys: false, logLevel: "silent", prettyErrors: false } as const;
/** Nested references grow exponentially, so expansion stops after this many items in one value. */
const MOST_REFERENCED = 10_000;
const MOST_WILDCARDS = 4;

/** Turns any YAML value into text. `String` would throw on a map with the key "toString". */
export function scalarText(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** GitLab takes one item in place of a list, and flattens the lists that anchors and references nest. */
export function asList(value: unknown): unknown[] {
  return [value ?? []].flat(MAX_DEPTH);
}

function hasCircularAlias(document: Document): boolean {
  let isFound = false;
  visit(document, {
    Alias(_, { source }, path) {
      isFound ||= path.some((node) => isCollection(node) && node.anchor === source);
    },
  });
  return isFound;
}

/** One file's keys, below its `spec:` header if it has one. Undefined if it is no valid pipeline file. */
export function parsePipelineFile(text: string): KeyMap | undefined {
  let values: unknown[];
  try {
    const documents = parseAllDocuments(text, { ...OPTIONS, merge: true });
    if (documents.some(({ errors }) => errors.length > 0) || documents.some(hasCircularAlias)) return undefined;
    values = documents.map((document) => document.toJS({ maxAliasCount: 10_000 }));
  } catch {
    // The library throws on an alias with no anchor, and on nesting that overflows the stack.
    return undefined;
  }
  const [first] = values;
  const [body, ...more] = isKeyMap(first) && "spec" in first && values.length > 1 ? values.slice(1) : values;
  const keys = body ?? {};
  return isKeyMap(keys) && more.every((value) => value === null) ? keys : undefined;
}

/** Whether a top-level key is written twice, so that the first has no effect. */
export function repeatsKey(text: string, name: string): boolean {
  return parseAllDocuments(text, OPTIONS).some(
    ({ contents }) => isMap(contents) && contents.items.filter(({ key }) => String(key) === name).length > 1,
  );
}

function deepMerge(under: KeyMap, over: KeyMap, depth = 0): KeyMap {
  const entries = Object.entries(over).map(([key, value]) => {
    const old = under[key];
    return [key, isKeyMap(old) && isKeyMap(value) && depth < MAX_DEPTH ? deepMerge(old, value, depth + 1) : value];
  });
  return { ...under, ...Object.fromEntries(entries) };
}

/** An include's path in this repository. Undefined for a remote one, or a path with a variable or many wildcards. */
function localPathOf(include: unknown): string | undefined {
  const path = isKeyMap(include) ? include.local : include;
  return typeof path === "string" && !/^https?:|\$/.test(path) && path.split(/\*\*?/).length <= MOST_WILDCARDS + 1
    ? path.replace(/^\.?\//, "")
    : undefined;
}

/** In GitLab's wildcards `*` stays in one folder, and `**` is any text. */
function expandWildcard(path: string, project: ProjectFiles): string[] {
  if (!path.includes("*")) return [path];
  const parts = path.split("**").map((part) => part.split("*").map(escapePattern).join("[^/]*"));
  const pattern = new RegExp(`^${parts.join(".*")}$`);
  return project.filesUnder(path.replace(/\/?[^/]*\*.*/, "")).filter((file) => pattern.test(file));
}

/** Expands `!reference` tags. A reference into a file that can't be read is left as it is. */
function withReferences(value: unknown, root: KeyMap, depth = 0, room = { left: MOST_REFERENCED }): unknown {
  if (depth > MAX_DEPTH || room.left < 0) return value;
  if (Array.isArray(value)) return value.map((item) => withReferences(item, root, depth + 1, room));
  if (!isKeyMap(value) || !(REFERENCE in value)) return value;
  const found = asList(value[REFERENCE]).reduce((at, key) => (isKeyMap(at) ? at[scalarText(key)] : undefined), root);
  room.left -= Array.isArray(found) ? found.length : 1;
  return found === undefined ? value : withReferences(found, root, depth + 1, room);
}

/** Resolves a job's `extends`. `known` memoizes by job and depth, since many jobs may extend the same one. */
function withExtended(name: string, root: KeyMap, known: Map<string, PipelineJob>, depth = 0): PipelineJob {
  const own = root[name];
  if (!isKeyMap(own) || depth > MAX_DEPTH) return { name, keys: {}, isPartial: true };
  let job = known.get(`${depth} ${name}`);
  if (!job) {
    const parents = asList(own.extends).map((parent) => withExtended(scalarText(parent), root, known, depth + 1));
    const keys = [...parents.map((parent) => parent.keys), own].reduce((under, over) => deepMerge(under, over));
    job = { name, keys, isPartial: parents.some(({ isPartial }) => isPartial) };
    known.set(`${depth} ${name}`, job);
  }
  return job;
}

/** Undefined where the main file is missing or invalid. */
export function readPipeline(path: string, project: ProjectFiles): PipelineConfig | undefined {
  const included: string[] = [];
  const unread: string[] = [];
  const readFile = (file: string): KeyMap | undefined => {
    const text = project.read(file);
    const own = text === undefined ? undefined : parsePipelineFile(text);
    if (!own) return undefined;
    let merged: KeyMap = {};
    for (const include of asList(own.include)) {
      const local = localPathOf(include);
      if (local === undefined) unread.push(scalarText(isKeyMap(include) ? Object.values(include)[0] : include));
      for (const one of local === undefined ? [] : expandWildcard(local, project)) {
        if (one === path || included.includes(one)) continue;
        included.push(one);
        const keys = isKeyMap(include) && include.rules ? undefined : readFile(one);
        if (keys) merged = deepMerge(merged, keys);
        else unread.push(one);
      }
    }
    return deepMerge(merged, own);
  };
  const raw = readFile(path);
  if (!raw) return undefined;
  const known = new Map<string, PipelineJob>();
  const extended = Object.fromEntries(
    Object.entries(raw).map(([key, value]) => [key, isKeyMap(value) ? withExtended(key, raw, known).keys : value]),
  );
  const resolved = (keys: KeyMap): KeyMap =>
    Object.fromEntries(Object.entries(keys).map(([key, value]) => [key, withReferences(value, extended)]));
  const jobs = Object.keys(raw)
    .filter((name) => !name.startsWith(".") && !GLOBAL_KEYS.has(name) && isKeyMap(raw[name]))
    .map((name) => withExtended(name, raw, known))
    .map((job) => ({ ...job, keys: resolved(job.keys) }));
  const merged = resolved(raw);
  if (isKeyMap(merged.workflow)) merged.workflow = resolved(merged.workflow);
  return { merged, jobs, included, unread };
}
