version: "2"
run:
  timeout: 20m
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocognit
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
  settings:
    gocognit:
      min-complexity: 30
    errcheck:
      # Output for people: there is nowhere left to report a failure to print.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
