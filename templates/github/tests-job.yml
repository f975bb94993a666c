# Runs the kept tests and the verify commands that a change reaches. This file is yours: no upgrade changes it.
# The steps before the last must install and build all that your tests need, and leave Node 20 or newer on the PATH.
# Make the "ledgerline-tests" check required. The job runs the change's code, so give it no secret and no right to write.
name: Ledgerline tests

on:
  pull_request:
    # "edited" runs it again when a Ledger-Allow line is added to the description.
    types: [opened, edited, synchronize, reopened]
  merge_group:
  push:
    branches: [@branches@]

permissions:
  contents: read

jobs:
  ledgerline-tests:
    # @keys@
    timeout-minutes: 30
    steps:
      # @steps@
      - name: Run the kept tests and verify commands
        # @env@
        working-directory: .
        run: sh .ledgerline/bin/ledgerline verify
