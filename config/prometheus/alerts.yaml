# Sample alerts: adjust the thresholds to your fleet. Without the Prometheus Operator,
# copy `groups` into a rule file.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: pkgvar
spec:
  groups:
  - name: pkgvar
    rules:
    - alert: PkgvarDown
      expr: absent(pkgvar_crds_outdated)
      for: 10m
      labels:
        severity: critical
      annotations:
        summary: No pkgvar controller is reporting metrics.
        description: Check the Deployment pkgvar-controller and its logs.
    - alert: PkgvarCRDsOutdated
      expr: max by (namespace) (pkgvar_crds_outdated) == 1
      for: 1m
      labels:
        severity: critical
      annotations:
        summary: The installed CRDs lack pkgvar's fields, so the controller has stopped writing.
        description: Apply pkgvar's CRDs again, then your variants and sets from their source.
    - alert: PkgvarVariantsStalled
      expr: max by (namespace) (pkgvar_variants{state="stalled"}) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} variants are stalled."
        description: They need a person. The Stalled condition of each says what to change.
    - alert: PkgvarVariantsFailing
      expr: max by (namespace) (pkgvar_variants{state="failing"}) > 0
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value }} variants keep failing."
        description: The controller is retrying. The Ready condition of each gives the cause.
    - alert: PkgvarRolloutHalted
      expr: max by (namespace, set_namespace, set) (pkgvar_set_state{state="halted"}) == 1
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: "The rollout of {{ $labels.set_namespace }}/{{ $labels.set }} is halted."
        description: "Run `pkgvar status {{ $labels.set }} -n {{ $labels.set_namespace }}` for the cause, then fix the release or roll it back."
    - alert: PkgvarRolloutStuck
      # A soak, and the wait for a window, are other states.
      expr: |
        max by (namespace, set_namespace, set) (pkgvar_set_wave)
          and max by (namespace, set_namespace, set) (pkgvar_set_state{state="rolling_out"}) == 1
      for: 2h
      labels:
        severity: warning
      annotations:
        summary: "{{ $labels.set_namespace }}/{{ $labels.set }} has been rolling out for two hours, and is in wave {{ $value }}."
        description: The set's Ready condition names the child that waits for approval or for a check.
    - alert: PkgvarSlowToReady
      expr: histogram_quantile(0.9, sum by (namespace, le) (rate(pkgvar_time_to_ready_seconds_bucket[30m]))) > 300
      for: 30m
      labels:
        severity: warning
      annotations:
        summary: One change in ten takes more than five minutes to become Ready.
        description: Look for a slow repository, or for a slow function in a pipeline.
    - alert: PkgvarPorchErrors
      expr: |
        sum by (namespace) (rate(pkgvar_porch_requests_total{result="error"}[10m]))
          / sum by (namespace) (rate(pkgvar_porch_requests_total[10m])) > 0.1
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: "{{ $value | humanizePercentage }} of requests to Porch fail."
        description: Check Porch's API server, its function runner and the git servers.
