- id: handoff-guard
  name: handoff-guard
  description: Refuses a commit with someone else's entries, or in the middle of a rebase.
  entry: handoff-guard check
  language: golang
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, prepare-commit-msg]
- id: format-and-lint
  name: format-and-lint
  description: Runs the repository's own formatter and linter on what changed.
  entry: format-and-lint
  language: golang
  types: [text]
  require_serial: true
  verbose: true
  stages: [pre-commit, manual]
