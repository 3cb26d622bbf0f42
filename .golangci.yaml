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
    - gocognit
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
  settings:
    depguard:
      rules:
        # Imports run only down the list in docs/architecture.md. Each rule keeps one layer from all that lie below it.
        below-controllers:
          files: ["**/internal/cli/**", "**/internal/controller/**", "**/internal/porch/**", "**/internal/folder/**", "**/internal/git/**", "**/internal/engine/**", "**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/controllers, desc: no import runs upward}
        below-cli:
          files: ["**/internal/controller/**", "**/internal/porch/**", "**/internal/folder/**", "**/internal/git/**", "**/internal/engine/**", "**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/cli, desc: no import runs upward}
        below-controller:
          files: ["**/internal/porch/**", "**/internal/folder/**", "**/internal/git/**", "**/internal/engine/**", "**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/controller, desc: no import runs upward}
        below-porch:
          files: ["**/internal/folder/**", "**/internal/git/**", "**/internal/engine/**", "**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/porch, desc: no import runs upward}
        below-folder:
          files: ["**/internal/engine/**", "**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/folder, desc: no import runs upward}
            - {pkg: github.com/pkgvar/pkgvar/internal/git, desc: no import runs upward}
        below-engine:
          files: ["**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/engine, desc: no import runs upward}
        below-revisions:
          files: ["**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/revisions, desc: no import runs upward}
        below-fanout:
          files: ["**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/fanout, desc: no import runs upward}
        below-health:
          files: ["**/internal/record/**", "**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/health, desc: no import runs upward}
        below-record:
          files: ["**/internal/merge/**", "**/internal/render/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/record, desc: no import runs upward}
        below-merge:
          files: ["**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/internal/secrets/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/merge, desc: no import runs upward}
            - {pkg: github.com/pkgvar/pkgvar/internal/render, desc: no import runs upward}
        no-test-code:
          files: ["$all", "!**/test/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/test/, desc: it is only for tests}
            - {pkg: github.com/pkgvar/pkgvar/internal/testfiles, desc: it is only for tests}
        public:
          files: ["**/pkg/mutate/**", "**/pkg/kptfile/**", "**/pkg/krm/**", "**/pkg/yamledit/**", "**/api/porch/**", "**/api/v1alpha1/**", "**/api/v1alpha2/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal, desc: pkg and api stand alone}
            - {pkg: github.com/pkgvar/pkgvar/controllers, desc: pkg and api stand alone}
        below-mutate:
          files: ["**/pkg/kptfile/**", "**/pkg/krm/**", "**/pkg/yamledit/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/pkg/mutate, desc: no import runs upward}
        below-kptfile:
          files: ["**/pkg/yamledit/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/pkg/kptfile, desc: no import runs upward}
            - {pkg: github.com/pkgvar/pkgvar/pkg/krm, desc: no import runs upward}
        api:
          files: ["**/api/porch/**", "**/api/v1alpha1/**", "**/api/v1alpha2/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/pkg, desc: no import runs upward}
        shells:
          files: ["**/controllers/**", "**/internal/controller/**", "**/internal/cli/**", "!$test"]
          deny:
            - {pkg: github.com/pkgvar/pkgvar/internal/merge, desc: ask internal/engine}
        core:
          files: ["**/internal/engine/**", "**/internal/revisions/**", "**/internal/fanout/**", "**/internal/health/**", "**/internal/record/**", "**/internal/merge/**", "**/internal/secrets/**", "**/internal/archive/**", "**/internal/cycle/**", "**/internal/escape/**", "**/internal/once/**", "**/pkg/mutate/**", "**/pkg/kptfile/**", "**/pkg/krm/**", "**/pkg/yamledit/**", "!$test"]
          deny:
            - {pkg: os, desc: the core does no I/O}
            - {pkg: net$, desc: the core does no I/O}
            - {pkg: net/http, desc: the core does no I/O}
            - {pkg: syscall, desc: the core does no I/O}
            - {pkg: k8s.io/client-go, desc: the core does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the core does no I/O}
            - {pkg: github.com/pkgvar/pkgvar/internal/render, desc: the core does no I/O}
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
