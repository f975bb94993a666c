import { SECRET_EXCUSE } from "../../../lib/base/secrets.ts";
import { AGENTS_DIR } from "../../model/rules/locations.ts";
import { findSecrets, newSecrets, type StoredSecret } from "../../model/stored-secrets.ts";
import type { Change, EntryFile, TipState } from "../change.ts";
import type { Check, Found } from "../check.ts";
import { short, type Words } from "../wording/wording.ts";
import { landedVersions } from "./entry-files.ts";

type SecretFault = {
  code: "entry-secret";
  secretKind: string;
  isExcusedByAgent: boolean;
  hasLanded?: true;
  isBuried?: true;
};

export const FALSE_ALARM_ADVICE = `If it is no secret, a person may write this on its line or the one above: ${SECRET_EXCUSE}`;

function findingsOf(secrets: readonly StoredSecret[], path: string, id?: string): Found<SecretFault>[] {
  return secrets.map(({ kind, line, isExcused }) => ({
    code: "entry-secret",
    severity: "error",
    id,
    path,
    line,
    secretKind: kind,
    isExcusedByAgent: isExcused,
  }));
}

function inEntries({ entries, agentSecrets }: Change): Found<SecretFault>[] {
  const secretsOf = ({ text }: EntryFile): StoredSecret[] => findSecrets(text);
  return entries.flatMap((entry) => {
    const before = [...landedVersions(entry).flat(), ...(entry.lastValidVersion?.value ?? [])].flatMap(secretsOf);
    return entry.files.result.flatMap((file) =>
      findingsOf(newSecrets(secretsOf(file), before, agentSecrets), file.path, entry.id),
    );
  });
}

function inDocuments({ rulebook, agentSecrets }: Change): Found<SecretFault>[] {
  if (!rulebook) return [];
  const { documents } = rulebook.result.book;
  const earlier = rulebook.before.flatMap(({ book }) => book.documents).filter(({ secrets }) => secrets);
  const gone = earlier.filter(({ path }) => !documents.some((one) => one.path === path));
  return documents.flatMap(({ path, name, secrets }) => {
    if (!secrets) return [];
    // A document may have been renamed, or be a proposal to change the rule of its name.
    const before = [...gone, ...earlier.filter((one) => one.name === name)].flatMap((one) => one.secrets ?? []);
    return findingsOf(newSecrets(secrets, before, agentSecrets), path);
  });
}

function inRfcs({ rfcSecrets, agentSecrets }: Change): Found<SecretFault>[] {
  const { result = [], before = [] } = rfcSecrets ?? {};
  return result.flatMap(({ path, secrets }) => findingsOf(newSecrets(secrets, before, agentSecrets), path));
}

function inEarlierCommits({ buriedSecrets = [] }: Change): Found<SecretFault>[] {
  return buriedSecrets.flatMap((secret) =>
    findingsOf([secret], secret.path).map((finding) => ({ ...finding, commit: secret.commit, isBuried: true })),
  );
}

function buriedWords(secretKind: string, commit: string): Words {
  const waiver = `Ledger-Waive: ${short(commit)} entry-secret revoked`;
  const waive = `git commit --allow-empty --only -m 'chore: waive entry-secret' --trailer '${waiver}' --trailer 'Ledger: none'`;
  return {
    message: `This line held what looks like ${secretKind}. A later commit takes it out, but git's history would keep it.`,
    advice: `Redo the commits without it, as with "git rebase -i ${short(commit)}^". If it was ever pushed, revoke it too.\nIf it is revoked and this history must stay, a person may run: ${waive}`,
    needsHands: true,
  };
}

function auditTip({ dir, entries, rules, rfcSecrets = [] }: TipState): Found<SecretFault>[] {
  return [
    ...entries.flatMap(({ id, path, secrets }) =>
      secrets ? findingsOf(newSecrets(secrets, []), `${dir}/${path}`, id) : [],
    ),
    ...[...rules.book.documents, ...rfcSecrets].flatMap(({ path, secrets = [] }) =>
      findingsOf(newSecrets(secrets, []), path),
    ),
  ].map((finding) => ({ ...finding, hasLanded: true }));
}

export const entrySecret: Check<SecretFault> = {
  watches: { paths: ({ ledger, kernel }) => [ledger.dir, kernel.rfcs, AGENTS_DIR, `**/${AGENTS_DIR}/**`] },
  // No commit can take a secret out of history, so an audit asks only that the tip has none.
  skipsHistory: true,
  run: (change) => [...inEntries(change), ...inDocuments(change), ...inRfcs(change), ...inEarlierCommits(change)],
  auditTip,
  codes: {
    "entry-secret": {
      about: "entry",
      stopsAgentEdit: true,
      words({ secretKind, isExcusedByAgent, hasLanded, isBuried, id, commit = "" }, { tool }) {
        if (isBuried) return buriedWords(secretKind, commit);
        const message = `This line holds what looks like ${secretKind}${isExcusedByAgent ? ", and only a person may call it a false alarm" : ""}.`;
        if (!hasLanded)
          return {
            message,
            advice: `Take it out of the file, and redo any commit that holds it before you push. If it was ever pushed, revoke it too.\n${FALSE_ALARM_ADVICE}`,
            needsHands: true,
          };
        const advice = "Git's history keeps it, so revoke it.";
        const command = `${tool} add --redacts ${id}`;
        return id === undefined
          ? {
              message,
              advice: `${advice} Then take it out of the file, and of the file's name.\n${FALSE_ALARM_ADVICE}`,
            }
          : { message, advice: `${advice} Then run "${command}", and commit.`, command };
      },
    },
  },
};
