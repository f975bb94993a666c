format: 1
mode: enforce
branches: [main, "release/*"]
ledger: { dir: lessons, prefix: OPS, index: always }
merges:
  style: merge
  sync: required
  exemptAuthors: ["dependabot[bot]"]
kernel: { files: [kernel/invariants.md], rfcs: rfcs, version: front-matter }
humanOnly: [VERSION]
