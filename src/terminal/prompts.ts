import { isCancel, select, text } from "@clack/prompts";
import { EXIT, Failure } from "../lib/base/errors.ts";

// Questions go to stderr, so that `id=$(ledgerline add)` captures the ID alone.
const output = process.stderr;

function answered<T>(answer: T | symbol): T {
  if (isCancel(answer)) throw new Failure(EXIT.findings, "Cancelled. Nothing was written.");
  return answer as T;
}

async function askRequired(message: string, initialValue?: string): Promise<string> {
  const validate = (value: string | undefined): string | undefined =>
    value?.trim() ? undefined : "This one is needed.";
  return answered<string>(await text({ message, initialValue, validate, output }));
}

async function askOptional(message: string, placeholder: string): Promise<string | undefined> {
  return (
    answered<string | undefined>(await text({ message, placeholder, defaultValue: "", output }))?.trim() || undefined
  );
}

export async function askLesson(
  knownRule?: string,
  draftTitle?: string,
): Promise<{ title: string; rule: string | undefined }> {
  const title = await askRequired("What broke?", draftTitle);
  const hint = "Leave it empty, and the entry is pending";
  return { title, rule: knownRule ?? (await askOptional("What rule would have prevented it?", hint)) };
}

export async function askChoice<T extends string>(message: string, choices: Record<T, string>): Promise<T> {
  const options = Object.entries<string>(choices).map(([value, label]) => ({ value, label }));
  return answered<string>(await select({ message, options, output })) as T;
}
