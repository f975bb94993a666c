# Judges every merge request, and every push to a protected branch, with this project's own copy of Ledgerline.
# Turn on "Pipelines must succeed", or a red job stops nothing.
ledgerline:
  stage: @stage@
  image: node:22
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
  script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - sh .ledgerline/bin/ledgerline ci
  artifacts:
    when: always
    expose_as: Ledgerline report
    paths: [ledgerline-report.md]
    reports:
      codequality: gl-code-quality-report.json
