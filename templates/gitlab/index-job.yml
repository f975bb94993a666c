# Refreshes the indexes and the agents' files after a merge. It writes, so it never runs on a merge request.
# Make a project access token that may push to the branch, with the scope write_repository. Keep it in the variable
# LEDGERLINE_INDEX_TOKEN: protected, masked, and scoped to the environment ledgerline-index, so that no other job gets it.
# Or allow Git push requests under "Job token permissions". Where the job may push only to other branches, its commit waits on
# ledgerline-index/BRANCH. To do without this job: .ledgerline/bin/ledgerline adapt --apply --without index-job
ledgerline-index:
  stage: @stage@
  image: node:22
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: fetch
  environment:
    name: ledgerline-index
    action: prepare
  resource_group: ledgerline-index
  # A stale index is no reason to turn the branch red.
  allow_failure: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
  script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - sh .ledgerline/bin/ledgerline index --stage
    - |
      # Push the index, unless it is fresh. No push starts a pipeline, so nothing is deployed twice.
      remote() {
        login='!f() { echo username=gitlab-ci-token; echo "password=${LEDGERLINE_INDEX_TOKEN:-$CI_JOB_TOKEN}"; }; f'
        GIT_TERMINAL_PROMPT=0 git -c credential.helper= -c credential.helper="$login" "$@"
      }
      push() { remote push --push-option=ci.skip "$CI_PROJECT_URL.git" "$1"; }
      tip_of() { remote ls-remote "$CI_PROJECT_URL.git" "refs/heads/$1" | cut -f1; }
      changes() { git diff-tree -r --no-commit-id "$1" 2>/dev/null; }
      commit() { git -c user.name=Ledgerline -c user.email="ledgerline@$CI_SERVER_HOST" commit --quiet -m "chore: refresh the index" -m "Ledger: none"; }
      waiting=ledgerline-index/$CI_COMMIT_BRANCH
      waiting_commit=$(tip_of "$waiting")
      if [ "$(tip_of "$CI_COMMIT_BRANCH")" != "$CI_COMMIT_SHA" ]; then
        echo "The branch has moved on, and the run for that push refreshes the index."
      elif git diff --cached --quiet || { commit && push "HEAD:refs/heads/$CI_COMMIT_BRANCH"; }; then
        if [ -n "$waiting_commit" ]; then push ":refs/heads/$waiting" || true; fi
        echo "The index is fresh."
      elif [ "$(changes HEAD)" = "$(changes "$waiting_commit")" ] || push "+HEAD:refs/heads/$waiting"; then
        echo "This job may not push to $CI_COMMIT_BRANCH. To refresh the index, open a merge request from $waiting."
      else
        echo "This job may not push, so the index is still behind. The top of its file says how to let it." >&2
        exit 1
      fi
