import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr } from "../../terminal/print.ts";
import { saveAndPrint } from "../../terminal/save-document.ts";
import { type PreferInput, planNote, planPreference, type RememberInput, savePersonalPreference } from "./remember.ts";
import { planTie } from "./tie-findings.ts";
export async function remember(text: string, options: Partial<RememberInput>): Promise<void> {
  await saveAndPrint(await openProject(), planNote, { ...options, text });
}

export async function tie(findings: string[], options: { topic: string }): Promise<void> {
  await saveAndPrint(await openProject(), planTie, { ...options, findings });
}

export async function prefer(text: string, options: Partial<PreferInput>): Promise<void> {
  if (!options.personal) return saveAndPrint(await openProject(), planPreference, { ...options, text });
  const { path, notes } = await savePersonalPreference({ ...options, text });
  print(path);
  for (const note of notes) printStderr(note);
}
