# Judges every merge request, merge train and push to a protected branch, with the copy of Ledgerline that the target holds.
# Turn on "Pipelines must succeed", or a red job stops nothing. Your tests must run in merge request pipelines too.
# For a comment on each merge request, make a project access token with the role Reporter and the scope api. Keep it in the
# variable LEDGERLINE_COMMENT_TOKEN: masked, not protected, and scoped to the environment ledgerline, so that no other job gets it.
ledgerline:
  stage: @stage@
  image: node:22
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: fetch
  environment:
    name: ledgerline
    action: verify
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
  script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - |
      # Find the target. A push is judged by the tip that it replaced, and a new branch by the default branch.
      fetch() {
        login='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
        GIT_TERMINAL_PROMPT=0 git -c credential.helper="$login" fetch --quiet --no-tags "$@" && return
        echo "Can't verify: this job could not fetch the target. For a private project's fork, run the pipeline in that project." >&2
        exit 3
      }
      branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      target=refs/remotes/origin/$branch
      case ${CI_COMMIT_BRANCH:+$CI_COMMIT_BEFORE_SHA} in *[!0]*) target=$CI_COMMIT_BEFORE_SHA ;; esac
      if [ "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" != "$CI_PROJECT_ID" ]; then
        # This is a fork, and none of its branches has landed. Ledgerline 0.1.0 looks for the real ones under "origin".
        project=$CI_MERGE_REQUEST_PROJECT_URL.git
        fetch --prune "$project" '+refs/heads/*:refs/remotes/ledgerline-target/*' '+refs/heads/*:refs/remotes/origin/*'
        git show-ref --quiet --verify "$target" || fetch "$project" "+refs/heads/$branch:$target"
      elif [ "$target" = "${CI_COMMIT_BEFORE_SHA:-}" ]; then
        # After a force push, the clone lacks that tip.
        git cat-file -e "$target" || fetch origin "$target"
      else
        git show-ref --quiet --verify "$target" || fetch origin "+refs/heads/$branch:$target"
      fi
    - |
      # Judge the change with the target's release.
      launcher=$(git ls-tree --name-only "$target" -- .ledgerline/bin/ledgerline)
      if [ -z "$launcher" ]; then
        echo "The target has no Ledgerline yet, so this change's own copy judges it."
        judge=.ledgerline
        unset LEDGERLINE_COMMENT_TOKEN
      else
        # With its own index and folder, no file or attribute of the change reaches the copy.
        judge=$(git rev-parse --absolute-git-dir)/ledgerline-judge
        rm -rf "$judge"
        mkdir "$judge"
        GIT_INDEX_FILE=$judge/.index git read-tree "$target:.ledgerline"
        GIT_INDEX_FILE=$judge/.index git -c core.autocrlf=false --work-tree="$judge" checkout-index --all
      fi
    - |
      # Keep the comment up to date, where a token is given.
      if [ -n "${LEDGERLINE_COMMENT_TOKEN:+given}" ] && [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        sh "$judge/bin/ledgerline" comment || true
      fi
    - sh "$judge/bin/ledgerline" ci
  artifacts:
    when: always
    expose_as: Ledgerline report
    paths: [ledgerline-report.md]
    reports:
      codequality: gl-code-quality-report.json
