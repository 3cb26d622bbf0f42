version: "2"
run:
  timeout: 20m
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(controllers|internal/controller|internal/cli/(fleet|cluster))/
      - linters: [forbidigo]
        path: _test\.go$
  settings:
    # The controller, build and diff get the order of the steps from internal/derive, and never take one themselves.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^mutate\.(Apply|ApplyToParsed|SurvivedRender|RestoreContext)$
          msg: ask internal/derive
        - pattern: ^plan\.(UpToDate|StockIgnoredRevision)$
          msg: ask internal/derive
        - pattern: ^upgrade\.(Clone|Upgrade|Rebase|Settle)$
          msg: ask internal/derive
    depguard:
      rules:
        shells:
          files: ["**/controllers/**", "**/internal/controller/**", "**/internal/cli/**", "**/pkg/cli/**", "!$test"]
          deny:
            - pkg: github.com/pkgvar/pkgvar/internal/merge
              desc: ask internal/derive
        core:
          files: ["**/internal/derive/**", "**/internal/merge/**", "**/pkg/mutate/**", "**/pkg/upgrade/**", "**/pkg/plan/**", "!$test"]
          deny:
            - pkg: k8s.io/client-go
              desc: the core does no I/O
            - pkg: sigs.k8s.io/controller-runtime
              desc: the core does no I/O
            - pkg: github.com/pkgvar/pkgvar/pkg/render
              desc: the controller has no function runtime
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
