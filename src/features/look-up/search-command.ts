import { STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import type { SearchKind } from "../../core/model/public-types.ts";
import { holdsAny, type SearchQuery } from "../../core/search/search-items.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { printable } from "../../lib/base/text.ts";
import { jsonText } from "../../terminal/json.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type Paint, painterFor } from "../../terminal/paint.ts";
import { type FormatOption, print, printStderr } from "../../terminal/print.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
import { searchProject } from "./search-project.ts";

function marked(text: string, query: SearchQuery, paint: Paint): string {
  return printable(text).replace(/[\p{L}\p{N}\p{M}]+/gu, (word) =>
    holdsAny(word, query) > 0 ? paint("yellow", word) : word,
  );
}

export async function run(
  words: string[],
  options: FormatOption & { kind?: SearchKind[]; limit: string },
): Promise<void> {
  if (!/^[1-9]\d*$/.test(options.limit)) throw usageError(`--limit takes a number of results, not "${options.limit}".`);
  const project = await openProject();
  const { json, query, unreadable } = await searchProject(project, words.join(" "), {
    ...options,
    limit: Number(options.limit),
  });
  warnOfUnreadable(unreadable);
  if (options.format === "json") return print(jsonText(json));
  const { results, total } = json;
  const paint = painterFor(process.stdout);
  const shown = results.map(({ kind, id, title, path, status, state, snippet }) =>
    [
      `${paint("bold", id)}  ${marked(title, query, paint)}  ${paint("dim", `(${state ? STATE_WORDS[state] : [kind, status].filter(Boolean).join(", ")})`)}`,
      ...(snippet === "" ? [] : [`  ${marked(snippet, query, paint)}`]),
      `  ${paint("dim", pathForUser(project.repository, path))}`,
    ].join("\n"),
  );
  print(shown.join("\n\n"));
  if (total === 0) printStderr("Nothing matches.");
  else if (total > results.length) printStderr(`\n${total - results.length} more. Add a word, or --limit ${total}.`);
}
