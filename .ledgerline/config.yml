format: 1
branches: [main]
ledger:
  prefix: LL
humanOnly: []
agents:
  mayDecide: true
tests:
  # With CI set, each file would run its slow scenarios too, and none of those is kept.
  - runner: vitest
    run: CI= vitest
