/** A program that starts another, such as `sudo` or `pnpm exec`. */
interface Wrapper {
  /** Its options that take the next word as their value. */
  takesValue?: RegExp;
  /** Its subcommands that start a program. Without this, the program follows the options. */
  via?: RegExp;
  /** Set if it also starts a program with no subcommand, as `yarn jest` does. These words are its own commands. */
  own?: RegExp;
  /** How many operands come before the program, such as the duration of `timeout`. */
  operands?: number;
  /** The word that the program follows, where any number of operands may come first. */
  after?: RegExp;
  /** Its option whose value is a whole command line. */
  script?: RegExp;
  /** Whether it runs a project's tools, which may be named with a version, as in `tool@6`. */
  isRunner?: true;
}

const NPM_VALUE =
  /^(?:-[pwCF]|--(?:package|workspace|prefix|dir|cwd|filter|filter-prod|registry|cache|loglevel|reporter|resume-from|allow-build|env-file))$/;
/** Commands of yarn, pnpm and bun. Only those that are also the name of a program matter here. */
const NPM_OWN =
  /^(?:add|audit|bin|build|cache|check|config|create|deploy|env|fetch|help|i|import|info|init|install|link|list|ln|login|logout|ls|npm|pack|patch|prune|publish|remove|rm|root|set|setup|start|tag|test|unlink|up|update|upgrade|version|why)$/;
const PYTHON_VALUE =
  /^(?:-[CPpwefi]|--(?:with|with-editable|with-requirements|from|spec|python|project|directory|package|extra|group|only-group|no-group|env-file|index|index-url|default-index|extra-index-url|cache-dir|config-file|color|environment|manifest-path))$/;

const NPX: Wrapper = { takesValue: NPM_VALUE, script: /^(?:-c|--call|--shell-mode)$/, isRunner: true };
const PYTHON_RUN: Wrapper = { takesValue: PYTHON_VALUE, via: /^run$/, isRunner: true };
const CONDA: Wrapper = { takesValue: /^(?:-[np]|--(?:name|prefix|cwd))$/, via: /^run$/, isRunner: true };
const EXEC: Wrapper = { via: /^exec$/, isRunner: true };

const WRAPPERS = new Map<string, Wrapper>([
  ["env", { takesValue: /^(?:-[uC]|--unset|--chdir)$/ }],
  ["sudo", { takesValue: /^(?:-[A-Za-z]*[ugCDhpRrTtU]|--(?:user|group|chdir|host|prompt|role|type))$/ }],
  ["doas", { takesValue: /^-[uC]$/ }],
  ["exec", { takesValue: /^-a$/ }],
  ["time", { takesValue: /^(?:-[fo]|--format|--output)$/ }],
  ["nice", { takesValue: /^(?:-n|--adjustment)$/ }],
  ["stdbuf", { takesValue: /^-[ioe]$/ }],
  ["timeout", { takesValue: /^(?:-[ks]|--kill-after|--signal)$/, operands: 1 }],
  ["xargs", { takesValue: /^(?:-[adEILnPs]|--(?:arg-file|delimiter|max-args|max-procs|max-chars))$/ }],
  ...each("command builtin nohup setsid winpty cross-env corepack", {}),
  ["dotenv", { after: /^--$/ }],
  ...each("npx pnpx bunx", NPX),
  ["npm", { ...NPX, via: /^(?:exec|x)$/ }],
  [
    "pnpm",
    {
      ...NPX,
      takesValue: /^(?:-[CF]|--(?:package|dir|filter|filter-prod|reporter|resume-from|allow-build))$/,
      via: /^(?:exec|dlx)$/,
      own: NPM_OWN,
    },
  ],
  ["yarn", { ...NPX, via: /^(?:exec|dlx|run)$/, own: NPM_OWN }],
  ["bun", { takesValue: NPM_VALUE, via: /^(?:x|run)$/, own: NPM_OWN, isRunner: true }],
  ["uv", { ...PYTHON_RUN, via: /^(?:tool )?run$/ }],
  ["uvx", { ...PYTHON_RUN, via: undefined }],
  ...each("poetry pipenv pipx pdm hatch rye pixi", PYTHON_RUN),
  ...each("conda mamba micromamba", CONDA),
  ...each("bundle bundler composer asdf rbenv pyenv nodenv", EXEC),
  ["fnm", { ...EXEC, takesValue: /^--using$/ }],
  ["direnv", { ...EXEC, operands: 1 }],
  ["volta", { takesValue: /^--(?:node|npm|pnpm|yarn|env)$/, via: /^run$/, isRunner: true }],
  [
    "mise",
    {
      takesValue: /^(?:-[CEj]|--(?:cd|env|jobs))$/,
      via: /^(?:exec|x)$/,
      after: /^--$/,
      script: /^(?:-c|--command)$/,
      isRunner: true,
    },
  ],
  ["nix", { via: /^(?:develop|shell)$/, after: /^(?:-c|--command)$/, isRunner: true }],
]);

function each(programs: string, wrapper: Wrapper): [string, Wrapper][] {
  return programs.split(" ").map((program) => [program, wrapper]);
}

/** What a wrapper starts: the words of a command, or a command line. `runner` is set for the likes of `uv run`. */
export type Started = { words: string[]; runner?: string } | { script: string; runner?: string };

function startedByFind(args: readonly string[]): Started[] {
  const started: string[][] = [];
  let open: string[] | undefined;
  for (const word of args) {
    if (word === ";" || word === "+") open = undefined;
    else if (open) open.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      open = [];
      started.push(open);
    }
  }
  return started.map((words) => ({ words }));
}

/** The commands that a program starts with these arguments. None for a program that is no wrapper. */
export function startedBy(program: string, args: readonly string[]): Started[] {
  if (program === "find") return startedByFind(args);
  const wrapper = WRAPPERS.get(program);
  // `command -v` only looks a program up.
  if (!wrapper || (program === "command" && /^-[vV]$/.test(args[0] ?? ""))) return [];
  const { takesValue, via, own, operands = 0, after, script, isRunner } = wrapper;
  const runner = isRunner && program;
  const pastOptions = (from: number): number => {
    let at = from;
    while (args[at]?.startsWith("-")) at += takesValue?.test(args[at] ?? "") ? 2 : 1;
    return at;
  };
  let at = pastOptions(0);
  if (program === "yarn" && args[at] === "workspace") at = pastOptions(at + 2);
  const viaWords = [2, 1].find((count) => via?.test(args.slice(at, at + count).join(" ")) && at + count <= args.length);
  if (via && !viaWords && (own?.test(args[at] ?? "") ?? true)) return [];
  at = after ? args.findIndex((word) => after.test(word)) + 1 : pastOptions(at + (viaWords ?? 0)) + operands;
  const scriptAt = (after && at === 0 ? args : args.slice(0, at)).findIndex((word) => script?.test(word));
  if (scriptAt >= 0) return [{ script: args.slice(Math.max(at, scriptAt + 1)).join(" "), runner }];
  if (after && at === 0) return [];
  const [name = "", ...rest] = args.slice(at);
  if (name === "") return [];
  // A runner may take `--` between the tool and the tool's arguments.
  const words = isRunner
    ? [name.replace(/^(@?[^@=]+)(?:@|==).*/, "$1"), ...rest.slice(rest[0] === "--" ? 1 : 0)]
    : [name, ...rest];
  return [{ words, runner }];
}
