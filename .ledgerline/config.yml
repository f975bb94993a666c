format: 1
branches: [main]
ledger:
  prefix: LL
humanOnly: []
agents:
  mayDecide: true
tests:
  # With CI set, each file would run its slow scenarios too, and none of those is kept.
  # In a scratch checkout the lock file is new, and the build would install the dependencies again.
  - runner: vitest
    run: touch node_modules/.package-lock.json && CI= vitest
