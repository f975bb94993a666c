import { join } from "node:path";
import { EXIT, Failure } from "../../lib/base/errors.ts";
import { secretHider } from "../../lib/base/secrets.ts";
import { readWorkingText } from "../../lib/system/file-version.ts";
import type { Edits } from "../../lib/system/write.ts";
import { FALSE_ALARM_ADVICE } from "../checks/ledger/entry-secret.ts";
import { findSecrets, newSecrets, type StoredSecret } from "../model/stored-secrets.ts";
import { isWrittenFile } from "../model/written-files.ts";
import type { Project } from "../store/project.ts";

/** Throws if the texts contain a secret that is not among those already stored (`before`). */
export function refuseSecretsIn(texts: Edits, isByAgent: boolean, before: readonly StoredSecret[] = []): void {
  const rows = [...texts].flatMap(([path, text = ""]) => {
    // Identify the file by its title, since its name may contain the secret in lower case.
    const title = /^title: (.+)/m.exec(text)?.[1];
    const place = title === undefined ? "" : ` of: ${secretHider("")(title)}`;
    const lines = text.split("\n");
    const secrets = findSecrets(text);
    return [
      ...newSecrets(secrets, before, isByAgent ? secrets : []).map(({ kind, line }) => {
        const field = /^(title|rule|trigger|topic|claim|paths|tags):/.exec(lines[line - 1] ?? "")?.[1];
        return `  ${kind} in ${field ? `the ${field}` : `line ${line}`}${place}`;
      }),
      ...newSecrets(findSecrets(path), before).map(({ kind }) => `  ${kind} in the name of ${path}`),
    ];
  });
  if (rows.length === 0) return;
  throw new Failure(
    EXIT.findings,
    `entry-secret: nothing was written, since this holds what looks like a secret:\n${rows.join("\n")}\nTake it out, and try again.\n${FALSE_ALARM_ADVICE}`,
  );
}

/** Refuses edits that would put a secret into an entry, an RFC, a rule or any other document for agents. */
export function refuseSecrets({ repository, policy, agents }: Project, edits: Edits): void {
  const stored = [...edits].filter(([path]) => isWrittenFile(policy, path));
  const holding = stored.filter(([path, text = ""]) => findSecrets(`${path}\n${text}`).length > 0);
  if (holding.length === 0) return;
  // Every file that the edits replace counts, since a secret may move with a renamed file.
  const before = stored.flatMap(([path]) => findSecrets(`${path}\n${readWorkingText(join(repository.root, path))}`));
  refuseSecretsIn(new Map(holding), agents.findSign() !== undefined, before);
}
