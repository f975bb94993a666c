# Ledgerline's policy. Every key is optional. The config that a protected branch holds is the one in force.
# yaml-language-server: $schema=config.schema.json
format: 1

# "warn" is a trial, in which every error is a warning.
mode: enforce

# What these branches hold has landed. Globs are allowed, in quotes.
branches: [@branch@]

ledger:
  dir: @ledger@
  prefix: INC
  # "protected": topic branches leave the index alone, so it never conflicts on a forge.
  index: @index@

merges:
  # "squash": each plain commit that lands needs the Ledger line too.
  style: @style@
  # "required": a merge that brings in only what has landed is asked like any other.
  sync: auto
  # Bots. It excuses a missing line and nothing else.
  exemptAuthors: [@bots@]
  # Under "squash": patterns for the subjects of commits that need no line, such as a release script's.
  @subjects@

kernel:
  files: [@kernel@]
  rfcs: @rfcs@
  # Or a file, such as VERSION.
  version: front-matter

# Paths that no coding agent may change, such as VERSION.
humanOnly: []

# Only a person commits a change to a rule, a role or this file, a redaction or a waiver. If you review those in pull
# requests, you may let coding agents commit them too:
# agents:
#   mayDecide: true
