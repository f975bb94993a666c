# The rules in templates/rules/ that a release installs, upgrades and removes. Any other rule in a project is its owner's.
rules:
  - agent-behavior.md
  - context-rules.md
  - governance.md
  - hybrid-3-file-integrity.md
  - para-discipline.md
  - artifact-standard.md
  - naming.md
  - vcs.md
  - versioning.md
  - exports-data.md
