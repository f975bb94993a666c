# Refreshes the indexes and the agents' files after a merge. It writes, so it never runs on a pull request.
# Where it may not push to the branch, its commit waits on ledgerline-index/BRANCH, and Ledgerline's next comment has a link
# that opens the pull request. To skip that, add a deploy key that may push, with its private half in the secret
# LEDGERLINE_INDEX_KEY. To do without this job: .ledgerline/bin/ledgerline adapt --apply --without index-job
name: Ledgerline index

on:
  push:
    branches: [@branches@]

permissions:
  contents: write

concurrency:
  group: ledgerline-index-${{ github.ref }}

jobs:
  ledgerline-index:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          ssh-key: ${{ secrets.LEDGERLINE_INDEX_KEY }}
      - name: Refresh the index
        run: |
          branch=${GITHUB_REF#refs/heads/}
          waiting=ledgerline-index/$branch
          waiting_commit=$(git rev-parse --quiet --verify "refs/remotes/origin/$waiting" || true)
          base=$(git rev-parse HEAD)
          name='github-actions[bot]' email='41898282+github-actions[bot]@users.noreply.github.com'
          if [ -n "${GITEA_ACTIONS:-}${FORGEJO_ACTIONS:-}" ]; then name=Ledgerline email=ledgerline@noreply.invalid; fi
          commit() { git -c user.name="$name" -c user.email="$email" commit --quiet -m "$@" -m "Ledger: none"; }
          changes() { git diff-tree -r --no-commit-id "$1"; }
          stop_if_moved() {
            if git ls-remote origin "$GITHUB_REF" | grep -q "^$base"; then return; fi
            echo "The branch has moved on, and the run for that push refreshes the index."
            exit 0
          }
          finish() {
            if [ -n "$waiting_commit" ]; then git push --quiet origin ":refs/heads/$waiting" || true; fi
            echo "The index is fresh."
            exit 0
          }

          stop_if_moved
          sh .ledgerline/bin/ledgerline index --stage
          if git diff --cached --quiet; then finish; fi
          # "[skip ci]" keeps the push from starting a workflow or a deployment.
          commit "chore: refresh the index [skip ci]"
          if git push origin "HEAD:$GITHUB_REF"; then finish; fi
          stop_if_moved
          # A pull request needs its checks, so this commit skips none. It is pushed only if it differs from the one that waits.
          commit "chore: refresh the index" --amend
          if [ "$(changes HEAD)" = "${waiting_commit:+$(changes "$waiting_commit")}" ] || git push --force origin "HEAD:refs/heads/$waiting"; then
            echo "::notice::This job may not push to $branch. To refresh the index, open a pull request from $waiting."
          else
            # A stale index is no reason to turn the branch red.
            echo "::warning::This job may not push, so the index is still behind. The top of its workflow says how to let it."
          fi
