# Keeps one comment on a pull request, when there is something to fix or to decide. It changes no verdict.
# This job may write, also for a fork's pull request. So it runs only the default branch's Ledgerline, and reads the
# change as git objects. Never check the change out here, and add no step that runs any of it.
name: Ledgerline comment

on:
  pull_request_target:
    types: [opened, edited, synchronize, reopened]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ledgerline-comment-${{ github.event.pull_request.number }}

jobs:
  ledgerline-comment:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - name: Update the comment
        env:
          NUMBER: ${{ github.event.pull_request.number }}
          LEDGERLINE_COMMENT_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          # Without the change, the comment says that there is no verdict.
          git fetch --quiet --no-tags --no-recurse-submodules origin "refs/pull/$NUMBER/head" || true
          sh .ledgerline/bin/ledgerline comment ||
            echo "::warning::The comment is not up to date. The check named ledgerline has the verdict."
