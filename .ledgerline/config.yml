format: 1
branches: [main]
ledger:
  prefix: LL
humanOnly: []
agents:
  mayDecide: true
