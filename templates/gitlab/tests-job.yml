# Runs the kept tests and the verify commands that a change reaches. This file is yours: no upgrade changes it.
# The image and the first lines must install and build all that your tests need.
# The job runs the change's code, so give it no secret and no token that can write.
ledgerline-tests:
  stage: @stage@
  needs: []
  # @keys@
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
  script:
    # @steps@
    - |
      # Ledgerline needs git, and Node 20 or newer. An image that has both saves this step.
      if ! command -v git >/dev/null || ! command -v node >/dev/null; then
        if command -v apk >/dev/null; then apk add git nodejs; else apt-get update && apt-get install -y git nodejs; fi
      fi
    - |
      # Fetch what the change is compared with, if the clone lacks it. Where that fails, verify says what is missing.
      cd "$CI_PROJECT_DIR"
      git config --global --add safe.directory "$CI_PROJECT_DIR"
      fetch() {
        login='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
        GIT_TERMINAL_PROMPT=0 git -c credential.helper="$login" fetch --quiet --no-tags "$@" || true
      }
      branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      if [ "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" != "$CI_PROJECT_ID" ]; then
        fetch --prune "$CI_MERGE_REQUEST_PROJECT_URL.git" '+refs/heads/*:refs/remotes/ledgerline-target/*'
      else
        git show-ref --quiet --verify "refs/remotes/origin/$branch" || fetch origin "+refs/heads/$branch:refs/remotes/origin/$branch"
      fi
      case ${CI_COMMIT_BRANCH:+$CI_COMMIT_BEFORE_SHA} in
        *[!0]*) git cat-file -e "$CI_COMMIT_BEFORE_SHA" || fetch origin "$CI_COMMIT_BEFORE_SHA" ;;
      esac
    - sh .ledgerline/bin/ledgerline verify
