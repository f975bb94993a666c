import fc from "fast-check";
import { expect, test } from "vitest";
import { answerQuestion } from "../../../../src/core/search/answers.ts";
import { readQuery, searchItems, stemsOf } from "../../../../src/core/search/search-items.ts";
import { nearestEntries } from "../../../../src/core/search/similar.ts";
import { columns } from "../../../../src/terminal/paint.ts";

function placesFound(typed, texts) {
  const vocabulary = new Set();
  const items = texts.map(([head, body, weight = 1]) => ({
    head: stemsOf(head, vocabulary),
    body: stemsOf(body, vocabulary),
    weight,
  }));
  return searchItems(items, readQuery(typed, [...vocabulary])).map(({ at }) => at);
}

test.for([
  [
    "a title beats a story",
    "cache",
    [
      ["a", "cache"],
      ["cache", "a"],
      ["b", "c"],
    ],
    [1, 0],
  ],
  [
    "the word beats a rarer one that starts with it",
    "log",
    [
      ["", "logo"],
      ["", "log"],
      ["", "logs"],
    ],
    [1, 2, 0],
  ],
  [
    "the end of a word is no match",
    "log",
    [
      ["", "catalog"],
      ["", "log"],
    ],
    [1],
  ],
  [
    "both words beat one",
    "cache key",
    [
      ["", "cache cache"],
      ["", "key of a cache"],
    ],
    [1, 0],
  ],
  [
    "words side by side beat words apart",
    "cache key",
    [
      ["", "key x cache"],
      ["", "cache key x"],
    ],
    [1, 0],
  ],
  [
    "what no longer holds ranks lower",
    "cache",
    [
      ["cache", "", 0.6],
      ["cache", ""],
    ],
    [1, 0],
  ],
  [
    "a word of the language's own is a word",
    "constructor",
    [
      ["a", "b"],
      ["", "constructor"],
    ],
    [1],
  ],
])("search: %s", ([, typed, texts, places]) => {
  expect(placesFound(typed, texts)).toEqual(places);
});

test("a new entry is offered the five nearest in search's order, or none", () => {
  const titles = [
    "Cache key missed the locale",
    "Backup ran out of disk",
    ...["currency", "tenant", "region", "device", "version"].map((part) => `Cache key missed the ${part}`),
  ];
  const earlier = titles.map((title) => ({ title, head: stemsOf(title), body: "", weight: 1 }));
  const offered = (title) => nearestEntries({ title }, earlier, []).map((one) => one.title);
  expect(offered("Cache keys missed the tenant")).toHaveLength(5);
  expect(offered("Cache keys missed the tenant")[0]).toBe("Cache key missed the tenant");
  expect(offered("The cache server would not start")).toEqual([]);
});

test("columns line up by their width on the screen", () => {
  expect(
    columns([
      ["接続", "a"],
      ["e\u0301", "b"],
      ["abc", "c"],
    ]),
  ).toBe("接続  a\ne\u0301     b\nabc   c");
});

test("in a ledger too large to index whole, every match is found and the rarer word counts for more", () => {
  const texts = Array.from({ length: 2000 }, (_, at) => ["", at === 1001 ? "locale" : at % 2 === 0 ? "cache" : "disk"]);
  const places = placesFound("cache locale", texts);
  expect([places[0], places.length]).toEqual([1001, 1001]);
});

const RULEBOOK = Object.entries({
  credentials:
    "Rotate credentials | Rotate a service's credentials each quarter. Revoke the old credentials afterwards.",
  migrations: "Shipped migrations | Never edit a migration that has shipped. Add a new migration.",
  hooks: "Git hooks | Never skip a hook. When a hook refuses a commit, ask for help.",
  deploys: "Deploy approval | A deploy needs approval from the owner.",
  japanese: "認証情報の更新 | 認証情報は四半期ごとに更新する。",
}).map(([source, both]) => ({ source, heading: both.split(" | ")[0], text: both.split(" | ")[1] }));

test.for([
  ["how do I rotate the Kafka credentials", ["credentials"], ["Kafka"]],
  ["rotate kafka credentials", ["credentials"], ["kafka"]],
  ["How do I rotate the credentails in CommonJS?", ["credentials"], ["CommonJS"]],
  ["zzyzx credentials", ["credentials"], ["zzyzx"]],
  ["can I skip a helm hook", ["hooks"], ["helm"]],
  ["How do I size 12 Kafka partitions?", [], ["size", "Kafka", "partitions"]],
])("an unknown word is named, and withholds nothing: %s", ([question, sources, unknownWords]) => {
  expect(answerQuestion(question, RULEBOOK)).toEqual({ sources, unknownWords });
});

test.for([
  ["how do I rotate the credentials", "credentials"],
  ["how do I rotate the credentails", "credentials"],
  ["How Do I Rotate Expired Credentials?", "credentials"],
  ["how do I rotate the pesky credentials", "credentials"],
  ["Can I rotate the credentials on Friday?", "credentials"],
  ["Can I rotate the credentials, Priya?", "credentials"],
  ["Quick question: how do I rotate credentials?", "credentials"],
  ["Can I tweak a shipped migration?", "migrations"],
  ["editing migrations that were shipped", "migrations"],
  ["Can I skip the hook for a hotfix?", "hooks"],
  ["Who approves the deployment?", "deploys"],
  ["認証情報を更新する", "japanese"],
])("a stray word, a typo or an inflection loses no answer: %s", ([question, source]) => {
  expect(answerQuestion(question, RULEBOOK).sources).toEqual([source]);
});

test.for([
  ["How do I record a lesson?", ["skill"]],
  ["lessons", ["skill"]],
  ["Who approves a deploy record?", ["deploys"]],
  ["rotate credentials", ["credentials"]],
])("a skill is served only for what its heading says: %s", ([question, sources]) => {
  const text = "Record what broke in the deploy. Rotate any credentials that leaked, and record who approves.";
  const skill = { source: "skill", heading: "Record a lesson", text, isLong: true };
  expect(answerQuestion(question, [...RULEBOOK, skill]).sources).toEqual(sources);
});

test("a word that is called unknown is in the question, and in no document", () => {
  const word = fc.constantFrom(..."how do I the a in for , rotate Rotate hooks hook Kafka kafka 認証 é".split(" "));
  const all = JSON.stringify(RULEBOOK).toLowerCase();
  fc.assert(
    fc.property(fc.array(word), (words) => {
      for (const subject of answerQuestion(words.join(" "), RULEBOOK).unknownWords) {
        expect(words).toContain(subject);
        expect(all).not.toContain(subject.toLowerCase());
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});
