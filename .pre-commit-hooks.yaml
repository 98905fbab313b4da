- id: lockstep
  name: lockstep
  description: Find unported changes and ungated features in GPU kernel libraries
  entry: lockstep check --staged
  language: python
  # pre-commit passes neither deletions nor symlinks, so lockstep asks git what changed.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
