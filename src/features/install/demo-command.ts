import { requireRecentGit } from "../../lib/git/git-config.ts";
import { makeScratchFolder } from "../../lib/system/scratch-folder.ts";
import { indented, painterFor } from "../../terminal/paint.ts";
import { print } from "../../terminal/print.ts";
import { playDemo } from "./demo.ts";

export async function run(): Promise<void> {
  await requireRecentGit(process.cwd());
  const paint = painterFor(process.stdout);
  const styles = {
    scene: (title: string) => `\n${paint("bold", title)}`,
    command: (command: string) => paint("cyan", `$ ${command}`),
    output: indented,
    edit: (path: string) => paint("dim", `(edit ${path})`),
  };
  const folder = makeScratchFolder("ledgerline-demo");
  print("Installing into a scratch repository. Every command below really runs, through the real hooks.");
  playDemo(folder, (kind, text) => print(styles[kind](text)));
  print(`\nThe repository is left for you to explore: ${folder}`);
}
