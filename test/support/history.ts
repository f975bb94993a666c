import { amendment, entryPath, entryText } from "./repo.ts";

const ENTRIES = [
  [
    "7K3QXM",
    "07-14",
    "Cache key missed the locale",
    { tags: "[cache]", paths: '["src/cache/**"]' },
    "French customers saw **English prices** for an hour.\n\n```\nGET /prices  cache=hit  locale=en\n```",
  ],
  [
    "2D9FHA",
    "07-24",
    "Cache keys are built in one place",
    { promotes: "[INC-7K3QXM]", rule: "Every cache key includes the locale.", tags: "[cache]" },
    "It follows from INC-7K3QXM.",
  ],
  [
    "M4T8RW",
    "08-19",
    "A shipped migration was edited",
    { rule: "Write a new migration; never edit one that has shipped.", tags: "[database]" },
    "Two replicas had already run it, and their schemas drifted apart.",
  ],
  [
    "9BQ5ZE",
    "09-08",
    "Đơn hàng bị trừ tiền hai lần",
    { tags: "[payments]" },
    "Cổng thanh toán gửi lại yêu cầu sau khi hết thời gian chờ.",
  ],
  [
    "H6V1CN",
    "10-02",
    "夜間バッチがタイムアウトした",
    { rule: "長い処理は分割する。", tags: "[jobs]" },
    "データベースの接続が足りなかった。",
  ],
  [
    "X0P7JD",
    "11-17",
    "The search page served prices in the wrong language",
    { recurs: "[INC-7K3QXM]", tags: "[cache]" },
    "It builds its own key.",
  ],
  [
    "R3G2SK",
    "12-04",
    "A retried webhook sent two invoices",
    { rule: "Every webhook handler is idempotent.", tags: "[payments]" },
    "The provider retries after five seconds.",
  ],
];

/** Half a year of a small shop: each entry lands by a merge, beside merges that taught nothing. It gives the merges. */
export function writeHistory(repo) {
  const merges = {};
  const land = (day, name, files, lines) => {
    const date = `2026-${day}T12:00:00Z`;
    const then = repo.unhooked.with({ GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
    then.branchWithCommit(name, files);
    then.git("merge", "-q", "--no-ff", name, "-m", `Merge ${name}\n\n${lines}`);
    return then.head;
  };
  for (const [at, [suffix, day, title, fields, story]] of ENTRIES.entries()) {
    const id = `INC-${suffix}`;
    merges[id] = land(
      day,
      `fix-${at}`,
      { [entryPath(id)]: entryText(id, { date: `2026-${day}`, title, ...fields }, story) },
      `Ledger: ${id}`,
    );
    if (at % 2 === 0) land(day, `work-${at}`, undefined, at === 4 ? "" : "Ledger: none");
  }
  merges.I3 = land("12-10", "kernel", amendment(), "Ledger: none\nRFC: 0001");
  repo.write({
    ".agents/rules/caching.md":
      '---\ntitle: Caching\ntrigger: Building a cache key\npaths: ["src/cache/**"]\nfrom: [INC-2D9FHA]\n---\nUse `keyFor`.\n\n## Why\nKeys drift.\n',
    ".agents/knowledge/replicas.md": "# Replicas\n\nThe Zürich replica lags by a minute.\n",
  });
  return merges;
}
