import { listBranches } from "../git/branches.ts";
import type { Repository } from "../git/repository.ts";

export interface Survey {
  defaultBranch: string;
}

export async function surveyOf(repository: Repository): Promise<Survey> {
  const { defaults, current } = await listBranches(repository);
  return { defaultBranch: defaults[0]?.name ?? current ?? "main" };
}
