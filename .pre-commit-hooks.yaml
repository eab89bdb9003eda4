# Both hooks read all of contracts/, since an edit to _defaults.yml or a deleted file changes other contracts.
- id: preflight-lint
  name: preflight lint
  description: Find errors in data contracts.
  entry: preflight lint
  language: python
  files: (^|/)contracts/.*\.ya?ml$
  pass_filenames: false

# `files` does not match a deleted file, so this one always runs.
- id: preflight-diff
  name: preflight diff
  description: Refuse a change to a data contract that lacks the version or the notice that it needs.
  entry: preflight diff
  args: [--against, HEAD]
  language: python
  always_run: true
  pass_filenames: false
