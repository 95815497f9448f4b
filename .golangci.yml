version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - godoclint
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
    godoclint:
      # revive asks for doc comments too, but lets off commands and methods such as String.
      default: none
      enable:
        - require-doc
  exclusions:
    # What users read of a generated package is held to the same rules as the rest.
    generated: disable
    paths:
      - netc_(kernels|steps|layout|dispatch.*)\.go$
      - \.pb\.go$
    rules:
      - path: _test\.go$
        linters:
          - godoclint
      - path: netc_model\.go$
        text: package-comments
      # cgo writes 0 == 0 into each call that passes the address of a variable.
      - path: peer/openvino\.go$
        text: dupSubExpr

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
