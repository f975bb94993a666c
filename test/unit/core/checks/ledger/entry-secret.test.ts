import { expect, test } from "vitest";
import { entrySecret } from "../../../../../src/core/checks/ledger/entry-secret.ts";
import { findSecrets } from "../../../../../src/core/model/stored-secrets.ts";
import { withoutSecrets } from "../../../../../src/lib/base/secrets.ts";
import { clip } from "../../../../../src/lib/base/text.ts";
import { entryChange, entryFile, ruleState, sides } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

// Made up, and put together here so that no scanner takes this file for a leak.
const filler = (length, letters = "aB3dE5") => letters.repeat(length).slice(0, length);
const token = `ghp_${filler(36)}`;
const keyStart = ["-----BEGIN", "RSA PRIVATE KEY-----"].join(" ");
const holding = (text) => ({ ...entryFile("INC-A"), text: `---\nid: INC-A\n---\n${text}\n` });
const other = `ghp_${filler(36, "qR7sT9")}`;
const excuse = "<!-- ledgerline-allow secret: a sample -->";
const adding = (text) => ({ entries: [entryChange("INC-A", sides([], [holding(text)]))] });
const rules = (before, result) => ({ rulebook: { before: [ruleState(before)], result: ruleState(result) } });
const [RULE, COPY] = [".agents/rules/a.md", ".agents/rules/b.md"];

checkTable(entrySecret, {
  valid: {
    "a new entry": { entries: [entryChange("INC-A", sides([], [entryFile("INC-A")]))] },
    "a move of one that landed with a token": {
      entries: [entryChange("INC-A", sides([holding(token)], [{ ...holding(token), name: "old/INC-A.md" }]))],
    },
    "a person's excuse on the line, or above it": adding(`${token} ${excuse}\n\n${excuse}\n${other}\n\n${token}`),
    "a restored entry": {
      entries: [entryChange("INC-A", sides([], [holding(token)]), { lastValidVersion: { value: [holding(token)] } })],
    },
    "an edit of a rule that landed with a token": rules({ [RULE]: token }, { [RULE]: `${token}\nMore.` }),
    "a rename of one": rules({ [RULE]: token }, { [COPY]: token }),
  },
  invalid: {
    "two tokens of a kind": [adding(`${token}\n${other}`), { line: 4 }, { line: 5 }],
    "an excuse with no reason": [adding(`${token} <!-- ledgerline-allow secret: -->`), { line: 4 }],
    "an excuse for the token on the line above": [adding(`${token} ${excuse}\n${other}`), { line: 5 }],
    "an agent's excuse": [
      { ...adding(`${token} ${excuse}`), agentSecrets: findSecrets(token) },
      { message: "only a person" },
    ],
    "a token that a redaction brings": [
      { entries: [entryChange("INC-A", sides([holding(token)], [holding(other)]))] },
      { line: 4 },
    ],
    "a copy of a landed token": [rules({ [RULE]: token }, { [RULE]: token, [COPY]: token }), { path: COPY }],
    "a token at an audited tip": [{ tip: { rules: ruleState({ [RULE]: token }) } }, { path: RULE, advice: "revoke" }],
    "a token in a new entry": [
      { entries: [entryChange("INC-A", sides([], [holding(`curl -H "Authorization: ${token}"`)]))] },
      { code: "entry-secret", line: 4, message: "a GitHub token", fix: "revoke" },
    ],
  },
});

test.each([
  ["a private key", `${keyStart}\n${filler(64)}\n${filler(64)}\n`],
  ["a private key", `"${keyStart}\\n${filler(64)}"`],
  ["a private key", `"${keyStart}\\n${filler(64)}\\n${filler(64)}\\naB3d==\\n-----END RSA PRIVATE KEY-----"`],
  ["a private key", `> ${keyStart}\r\n> ${filler(64)}\r\n> ${filler(64)}\r\n`],
  ...["\\n", "%3A", "TOKEN_", "\u001b[31m"].map((before) => ["a GitHub token", before + token]),
  ["a GitHub token", token.replace("_", "\\_")],
  ["a GitHub token", `github_pat_${filler(82)}`],
  ["a GitLab token", `glpat-${filler(20)}`],
  ["an AWS access key", `AKIA${filler(16, "QW3RT7")}`],
  ["a Google API key", `AIza${filler(35)}`],
  ["a Slack token", `xoxb-${filler(11, "123")}-${filler(30)}`],
  ["a Slack webhook", `https://hooks.slack.com/services/T${filler(9)}/B${filler(9)}/${filler(24)}`],
  ["a Stripe key", `sk_live_${filler(24)}`],
  ["an npm token", `npm_${filler(36)}`],
  ["a PyPI token", `pypi-AgE${filler(60)}`],
  ["a model provider's API key", `sk-proj-${filler(70)}`],
])("%s is found, and can be hidden (%#)", (kind, secret) => {
  expect(findSecrets(`The log said:\n${secret}`)).toMatchObject([{ kind, line: 2 }]);
  expect(withoutSecrets(secret)).not.toMatch(/aB3d|QW3R/);
});

test.each([
  `ghp_${"x".repeat(36)}`,
  `AKIA${filler(9, "QW3RT7")}EXAMPLE`,
  `A file that starts with ${keyStart} is a key.`,
  `sk_test_${filler(24)}`,
  `The commit ${filler(40, "0a1b2c")}, and npm_config_cache.`,
])("no secret: %#", (text) => {
  expect(findSecrets(text)).toEqual([]);
  expect(withoutSecrets(text)).toBe(text);
});

test("a cut leaves no part of a token", () => {
  expect(clip(`It sent ${token} to the log of the build.`, 30)).toBe("It sent [secret] to the log o…");
});
