import { quoted } from "./shell-word.ts";

/*
 * Rewrites a PowerShell line as Bash that starts the same programs with the same words, so that one reader serves both.
 * Control flow is dropped: every command in a block counts as run.
 */

const STRING = /@'\r?\n[\s\S]*?(?:\n'@|$)|@"\r?\n[\s\S]*?(?:\n"@|$)|'(?:[^']|'')*'?|"(?:[^"`]|`[\s\S]|"")*"?/;
const WORD = new RegExp(`(?:${STRING.source}|\`[^\\r\\n]|[@$]\\{[^{}\\s]*\\}|[^\\s;|&(){}>'"\`])+`, "y");
const PARTS = new RegExp(`${STRING.source}|\`[\\s\\S]`, "g");
/** White space, a comment, a continued line, the stop-parsing mark, or a redirection that writes no file. */
const IGNORED = /[^\S\n]+|<#[\s\S]*?(?:#>|$)|#.*|`\r?\n|--%(?=\s)|[\d*]?>(?:&\d|>?\s*\$null\b)/iy;
const ASSIGNED = /(?:\$\{?(env:)?([\w:]+)\}?\s*=(?!=)[ \t]*)/iy;
const OPERATOR = /[$@]?\(|[\d*]?>>?|&&|[\s\S]/y;
const CHANGES_FOLDER = /^(?:cd|chdir|sl|set-location|push-location|pushd)$/i;
const ENV_ITEM = /^env:[\\/]?(\w+)$/i;

function unquoted(word: string): string {
  return word.replace(PARTS, (part) => {
    if (part.startsWith("`")) return part.slice(1);
    if (part.startsWith("@")) return part.replace(/^@.\r?\n|\r?\n.@$/g, "");
    const inner = part.slice(1).replace(/['"]$/, "");
    if (part.startsWith("'")) return inner.replaceAll("''", "'");
    return inner.replace(/`([\s\S])|"(")/g, (_, escaped, quote) => (escaped === "n" ? "\n" : (escaped ?? quote)));
  });
}

/** The Bash for a cmdlet that changes the folder or the environment. `set` is cmd.exe's. */
function asBuiltin(words: readonly string[]): readonly string[] {
  const [name = "", ...args] = words;
  const [first = "", value = ""] = args.filter((word) => !word.startsWith("-"));
  const variable = ENV_ITEM.exec(first)?.[1]?.toUpperCase();
  if (CHANGES_FOLDER.test(name)) return ["cd", ...args];
  if (/^set$/i.test(name) && first.includes("=")) return ["export", first];
  if (variable && /^(?:set-item|si|new-item)$/i.test(name)) return ["export", `${variable}=${value}`];
  return variable && /^(?:remove-item|ri|rm|del|clear-item)$/i.test(name) ? ["unset", variable] : words;
}

export function powerShellAsBash(script: string): string {
  let [at, bash, depth] = [0, "", 0];
  let words: string[] = [];
  let [isStart, isCalled] = [true, false];
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const found = pattern.exec(script);
    at += found?.[0].length ?? 0;
    return found;
  };
  const write = (operator: string): void => {
    bash += `${asBuiltin(words).map(quoted).join(" ")} ${operator} `;
    words = [];
  };
  while (at < script.length) {
    if (take(IGNORED)) continue;
    const [assigned, isEnv, name = ""] = (isStart && take(ASSIGNED)) || [];
    if (isEnv)
      words.push("export", `${name.toUpperCase()}=${unquoted(take(WORD)?.[0] ?? "").replace(/^\$null$/i, "")}`);
    if (assigned) continue;
    const word = /^(?:[$@]\(|[\d*]>)/.test(script.slice(at, at + 2)) ? undefined : take(WORD)?.[0];
    if (word === "." && isStart) isCalled = true;
    else if (word !== undefined) {
      // A statement that starts with a string only prints it, unless `&` calls it.
      if (isStart && !isCalled && /^@?['"]/.test(word)) words.push("echo");
      words.push(unquoted(word));
      isStart = false;
    } else {
      const operator = take(OPERATOR)?.[0] ?? "";
      const [opens, closes] = [operator.endsWith("("), operator === ")" && depth > 0];
      depth += Number(opens) - Number(closes);
      write(opens ? '"$(' : closes ? ')"' : operator.endsWith(">") ? ">" : "\n");
      [isStart, isCalled] = [!closes && !operator.endsWith(">"), operator === "&"];
    }
  }
  write(')"'.repeat(depth));
  return bash;
}

/** A here-document, a backslash before a quote or a line's end, or the end of an `if`, a loop or a `case`. */
const ONLY_BASH = /<<|\\(?:["']\S|\r?\n)|[;\n][ \t]*(?:fi|done|esac)[ \t]*(?:$|[;|&\n])/;
const ONLY_POWERSHELL = /(?:^|[;\n]|&&)[ \t]*(?:&[ \t]|\$env:\w+[ \t]*=)/i;

/** Whether a line is PowerShell, where the client doesn't name its shell. Most clients use PowerShell on Windows. */
export function isPowerShell(script: string, platform?: string): boolean {
  const at = script.search(ONLY_POWERSHELL);
  return at === 0 || ((at > 0 || platform === "win32") && !ONLY_BASH.test(script));
}
