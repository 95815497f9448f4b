version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Messages to a terminal and writes to a hash have no failure worth handling.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # Only files that are read are closed this way; those that are written go through a library call.
        - (*os.File).Close
        - os.RemoveAll
    gocritic:
      disabled-checks:
        - appendAssign

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
