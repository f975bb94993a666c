# Judges every pull request, merge queue and push with this project's own copy of Ledgerline.
# Make the "ledgerline" check required, or a red job stops nothing.
name: Ledgerline

on:
  pull_request:
    # "edited" runs it again when the Ledger line in the description changes.
    types: [opened, edited, synchronize, reopened]
  merge_group:
  push:
    branches: [@branches@]

permissions:
  contents: read

jobs:
  ledgerline:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - name: Fetch the tip that a force push replaced
        if: github.event_name == 'push' && github.event.forced
        env:
          BEFORE: ${{ github.event.before }}
        run: git fetch origin "$BEFORE"
      - name: Judge the change
        run: sh .ledgerline/bin/ledgerline ci
