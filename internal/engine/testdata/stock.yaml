# What Porch's own controller left in Porch v1.5.7. Never regenerate it with later code.
files:
  bp.app.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: app
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: m
        version: '3'
      kind: ConfigMap
      metadata:
        name: app
        namespace: base
    package-context.yaml: |
      apiVersion: v1
      data:
        name: example
        tier: gold
      kind: ConfigMap
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: kptfile.kpt.dev
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata:
        annotations:
          kpt.dev/config-injection: optional
        name: site
        namespace: base
  bp.app.v1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: app
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: '1'
      kind: ConfigMap
      metadata:
        name: app
        namespace: base
    package-context.yaml: |
      apiVersion: v1
      data:
        name: example
        tier: gold
      kind: ConfigMap
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: kptfile.kpt.dev
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata:
        annotations:
          kpt.dev/config-injection: optional
        name: site
        namespace: base
  bp.app.v2:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: app
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: m
        version: '2'
      kind: ConfigMap
      metadata:
        name: app
        namespace: base
    package-context.yaml: |
      apiVersion: v1
      data:
        name: example
        tier: gold
      kind: ConfigMap
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: kptfile.kpt.dev
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata:
        annotations:
          kpt.dev/config-injection: optional
        name: site
        namespace: base
  bp.app.v3:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: app
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: m
        version: '3'
      kind: ConfigMap
      metadata:
        name: app
        namespace: base
    package-context.yaml: |
      apiVersion: v1
      data:
        name: example
        tier: gold
      kind: ConfigMap
      metadata:
        annotations:
          config.kubernetes.io/local-config: 'true'
        name: kptfile.kpt.dev
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata:
        annotations:
          kpt.dev/config-injection: optional
        name: site
        namespace: base
  edge.draft.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /draft
        name: draft
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|draft'
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      pipeline:
        mutators:
        - name: PackageVariant.draft..0
          image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          message: no injectors defined
          reason: NoResourceSelected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: '1'
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: app
        namespace: edge
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: draft
        package-path: draft
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
        name: site
        namespace: edge
  edge.edited.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /edited
        name: edited
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|edited'
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      pipeline:
        mutators:
        - name: PackageVariant.edited..0
          image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "True"
          message: injected resource "east" from cluster
          reason: ConfigInjected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        mine: kept
        size: s
        version: '1'
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: app
        namespace: edge
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: edited
        package-path: edited
        zone: a
    site.yaml: |
      apiVersion: v1
      data:
        url: one
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
  edge.edited.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /edited
        name: edited
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|edited'
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      pipeline:
        mutators:
        - name: PackageVariant.edited..0
          image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "True"
          message: injected resource "east" from cluster
          reason: ConfigInjected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: '1'
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: app
        namespace: edge
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: edited
        package-path: edited
        zone: a
    site.yaml: |
      apiVersion: v1
      data:
        url: one
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
  edge.edited.site:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /edited
        name: edited
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|edited'
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      pipeline:
        mutators:
        - name: PackageVariant.edited..0
          image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "True"
          message: injected resource "east" from cluster
          reason: ConfigInjected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        mine: kept
        size: s
        version: '1'
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: app
        namespace: edge
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: edited
        package-path: edited
        zone: a
    site.yaml: |
      apiVersion: v1
      data:
        url: one
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
  edge.plain.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /plain
        name: plain
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|plain'
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          message: no injectors defined
          reason: NoResourceSelected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: '1'
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: app
        namespace: base
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: plain
        package-path: plain
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
        name: site
        namespace: base
  edge.plain.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /plain
        name: plain
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|plain'
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          message: no injectors defined
          reason: NoResourceSelected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: '1'
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: app
        namespace: base
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: plain
        package-path: plain
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
        name: site
        namespace: base
  edge.renamed.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /renamed
        name: renamed
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      pipeline:
        mutators:
        - name: PackageVariant.renamed..0
          image: ghcr.io/kptdev/krm-functions-catalog/starlark:v0.4.3
          configMap:
            source: '[r[''metadata''].update(name=''site-app'') for r in ctx.resource_list[''items''] if r[''metadata''][''name''] == ''app'' and ''data'' in r]'
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          message: no injectors defined
          reason: NoResourceSelected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: "1"
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: site-app
        namespace: base
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: renamed
        package-path: renamed
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
        name: site
        namespace: base
  edge.renamed.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /renamed
        name: renamed
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:40325/fleet-bp.git
          directory: app
          ref: app/v1
          commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
      info:
        description: an app
      pipeline:
        mutators:
        - name: PackageVariant.renamed..0
          image: ghcr.io/kptdev/krm-functions-catalog/starlark:v0.4.3
          configMap:
            source: '[r[''metadata''].update(name=''site-app'') for r in ctx.resource_list[''items''] if r[''metadata''][''name''] == ''app'' and ''data'' in r]'
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          message: no injectors defined
          reason: NoResourceSelected
    README.md: |
      # app

      ## Description


      ## Usage

      ### Fetch the package
      `kpt pkg get REPO_URI[.git]/PKG_PATH[@VERSION] app`
      Details: https://kpt.dev/reference/cli/pkg/get/

      ### View package content
      `kpt pkg tree app`
      Details: https://kpt.dev/reference/cli/pkg/tree/

      ### Apply the package
      ```
      kpt live init app
      kpt live apply app --reconcile-timeout=2m --output=table
      ```
      Details: https://kpt.dev/reference/cli/live/
    app.yaml: |
      apiVersion: v1
      data:
        size: s
        version: "1"
      kind: ConfigMap
      metadata: # kpt-merge: base/app
        name: site-app
        namespace: base
        annotations:
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|app'
    package-context.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: # kpt-merge: /kptfile.kpt.dev
        name: kptfile.kpt.dev
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: '|ConfigMap|default|kptfile.kpt.dev'
      data:
        name: renamed
        package-path: renamed
    site.yaml: |
      apiVersion: v1
      data:
        url: default
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
        name: site
        namespace: base
revisions:
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:52Z'
    name: bp.app.main
    namespace: fleet
    resourceVersion: da08f08290c716f4ddb5152d2135fe47eb72999a
    uid: 565cc773-55b5-5f2a-8209-fb0bd39d34ff
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
    packageName: app
    repository: bp
    revision: -1
    tasks:
    - edit:
        sourceRef:
          name: bp.app.v2
      type: edit
    workspaceName: main
  status:
    publishTimestamp: '2026-12-31T03:27:55Z'
    selfLock:
      git:
        commit: da08f08290c716f4ddb5152d2135fe47eb72999a
        directory: app
        ref: main
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:52Z'
    name: bp.app.v1
    namespace: fleet
    resourceVersion: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
    uid: 41704142-8a41-57c9-afd7-35fac519ef20
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
    packageName: app
    repository: bp
    revision: 1
    tasks:
    - init: {}
      type: init
    workspaceName: v1
  status:
    publishTimestamp: '2026-12-31T03:27:52Z'
    selfLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:53Z'
    name: bp.app.v2
    namespace: fleet
    resourceVersion: ff07743133b21476b3d0c5484fccdb32d735d8c1
    uid: 108e5fa1-ac4b-5f46-83c1-e8b51d988afe
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
    packageName: app
    repository: bp
    revision: 2
    tasks:
    - edit:
        sourceRef:
          name: bp.app.v1
      type: edit
    workspaceName: v2
  status:
    publishTimestamp: '2026-12-31T03:27:53Z'
    selfLock:
      git:
        commit: ff07743133b21476b3d0c5484fccdb32d735d8c1
        directory: app
        ref: app/v2
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:54Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: bp.app.v3
    namespace: fleet
    resourceVersion: da08f08290c716f4ddb5152d2135fe47eb72999a
    uid: 5fa5688c-1f36-5685-80f6-f26ca2d51748
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
    packageName: app
    repository: bp
    revision: 3
    tasks:
    - edit:
        sourceRef:
          name: bp.app.v2
      type: edit
    workspaceName: v3
  status:
    publishTimestamp: '2026-12-31T03:27:55Z'
    selfLock:
      git:
        commit: da08f08290c716f4ddb5152d2135fe47eb72999a
        directory: app
        ref: app/v3
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:28:00Z'
    name: edge.draft.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: draft
      uid: dbb33158-0886-4952-9136-0f62d5400c52
    resourceVersion: 5ffa804a5726cc5d7d72591c6968b80643fb8329
    uid: 26c290d8-7334-5d60-adfe-f5a79e3cbe8d
  spec:
    lifecycle: Draft
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|draft
    packageName: draft
    repository: edge
    tasks:
    - clone:
        upstreamRef:
          upstreamRef:
            name: bp.app.v1
      type: clone
    workspaceName: packagevariant-1
  status:
    conditions:
    - message: no injectors defined
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: null
    selfLock:
      git:
        commit: 5ffa804a5726cc5d7d72591c6968b80643fb8329
        directory: draft
        ref: drafts/draft/packagevariant-1
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:28:09Z'
    name: edge.edited.main
    namespace: fleet
    resourceVersion: 05fcd5680f508829f68d1a3a5570fc9d90786fa4
    uid: 2260db23-caff-5324-967e-4889d56d0958
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|edited
    packageName: edited
    repository: edge
    revision: -1
    tasks:
    - edit:
        sourceRef:
          name: edge.edited.packagevariant-1
      type: edit
    workspaceName: main
  status:
    conditions:
    - message: injected resource "east" from cluster
      reason: ConfigInjected
      status: 'True'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:15Z'
    selfLock:
      git:
        commit: 05fcd5680f508829f68d1a3a5570fc9d90786fa4
        directory: edited
        ref: main
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:59Z'
    name: edge.edited.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: edited
      uid: 338e1f5c-e781-4ed6-8b9d-1a480d80018a
    resourceVersion: 3d4d8f6ccb818b2d1070609d8689dd35fdc9c7f1
    uid: c842cd7e-0ff5-5670-a6b3-37a78eb2e216
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|edited
    packageName: edited
    repository: edge
    revision: 1
    tasks:
    - clone:
        upstreamRef:
          upstreamRef:
            name: bp.app.v1
      type: clone
    workspaceName: packagevariant-1
  status:
    conditions:
    - message: injected resource "east" from cluster
      reason: ConfigInjected
      status: 'True'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:09Z'
    selfLock:
      git:
        commit: 3d4d8f6ccb818b2d1070609d8689dd35fdc9c7f1
        directory: edited
        ref: edited/v1
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:28:14Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.edited.site
    namespace: fleet
    resourceVersion: 05fcd5680f508829f68d1a3a5570fc9d90786fa4
    uid: fe38027e-7341-5039-af52-89205dee85fd
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|edited
    packageName: edited
    repository: edge
    revision: 2
    tasks:
    - edit:
        sourceRef:
          name: edge.edited.packagevariant-1
      type: edit
    workspaceName: site
  status:
    conditions:
    - message: injected resource "east" from cluster
      reason: ConfigInjected
      status: 'True'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:15Z'
    selfLock:
      git:
        commit: 05fcd5680f508829f68d1a3a5570fc9d90786fa4
        directory: edited
        ref: edited/v2
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:28:01Z'
    name: edge.plain.main
    namespace: fleet
    resourceVersion: 79349c7e3931df039ee19f56f341787207be28b8
    uid: 6af1d724-245b-55f4-a5e1-873e9e4d6b8b
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|plain
    packageName: plain
    repository: edge
    revision: -1
    tasks:
    - clone:
        upstreamRef:
          upstreamRef:
            name: bp.app.v1
      type: clone
    workspaceName: main
  status:
    conditions:
    - message: no injectors defined
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:01Z'
    selfLock:
      git:
        commit: 79349c7e3931df039ee19f56f341787207be28b8
        directory: plain
        ref: main
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:56Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.plain.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: plain
      uid: ee91bc23-af1b-4c54-98ee-47d43aef093a
    resourceVersion: 79349c7e3931df039ee19f56f341787207be28b8
    uid: 3f536def-9a9f-5e8f-8c5c-ce079077ca2e
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|plain
    packageName: plain
    repository: edge
    revision: 1
    tasks:
    - clone:
        upstreamRef:
          upstreamRef:
            name: bp.app.v1
      type: clone
    workspaceName: packagevariant-1
  status:
    conditions:
    - message: no injectors defined
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:01Z'
    selfLock:
      git:
        commit: 79349c7e3931df039ee19f56f341787207be28b8
        directory: plain
        ref: plain/v1
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:28:05Z'
    name: edge.renamed.main
    namespace: fleet
    resourceVersion: 36458214f61c55afeb4d58fc3235319d34bafffc
    uid: a31536ae-ad7c-5b54-ae92-54ef9cbb9d9a
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
    packageName: renamed
    repository: edge
    revision: -1
    tasks:
    - clone:
        upstreamRef:
          upstreamRef:
            name: bp.app.v1
      type: clone
    workspaceName: main
  status:
    conditions:
    - message: no injectors defined
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:05Z'
    selfLock:
      git:
        commit: 36458214f61c55afeb4d58fc3235319d34bafffc
        directory: renamed
        ref: main
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:27:57Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.renamed.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: renamed
      uid: 9beacc40-65f8-4737-b920-6b9c0d1afd04
    resourceVersion: 36458214f61c55afeb4d58fc3235319d34bafffc
    uid: 98f6e349-a6ff-57bd-8506-af8d0f9cf5ce
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
    packageName: renamed
    repository: edge
    revision: 1
    tasks:
    - clone:
        upstreamRef:
          upstreamRef:
            name: bp.app.v1
      type: clone
    workspaceName: packagevariant-1
  status:
    conditions:
    - message: no injectors defined
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:28:05Z'
    selfLock:
      git:
        commit: 36458214f61c55afeb4d58fc3235319d34bafffc
        directory: renamed
        ref: renamed/v1
        repo: http://127.0.0.1:40325/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: 19d24b12c1c9a975c97ad99087d4dc2d3a2f47f8
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:40325/fleet-bp.git
      type: git
variants:
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:27:56Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: draft
    namespace: fleet
    resourceVersion: '247'
    uid: dbb33158-0886-4952-9136-0f62d5400c52
  spec:
    downstream:
      package: draft
      repo: edge
    pipeline:
      mutators:
      - configMap:
          namespace: edge
        image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T03:27:59Z'
      message: all validation checks passed
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:28:00Z'
      message: successfully ensured downstream package variant
      reason: NoErrors
      status: 'True'
      type: Ready
    downstreamTargets:
    - name: edge.draft.packagevariant-1
      renderStatus:
        error: ''
        result:
          apiVersion: kpt.dev/v1
          exitCode: 0
          items:
          - exitCode: 0
            image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
            results:
            - message: namespace [base] updated to "edge", 2 value(s) changed
              severity: info
            - message: all `depends-on` annotations are up-to-date. no `namespace` changed
              severity: info
          kind: FunctionResultList
          metadata: {}
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:27:56Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: edited
    namespace: fleet
    resourceVersion: '244'
    uid: 338e1f5c-e781-4ed6-8b9d-1a480d80018a
  spec:
    downstream:
      package: edited
      repo: edge
    injectors:
    - name: east
    packageContext:
      data:
        zone: a
    pipeline:
      mutators:
      - configMap:
          namespace: edge
        image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T03:27:58Z'
      message: all validation checks passed
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:27:59Z'
      message: successfully ensured downstream package variant
      reason: NoErrors
      status: 'True'
      type: Ready
    downstreamTargets:
    - name: edge.edited.packagevariant-1
      renderStatus:
        error: ''
        result:
          apiVersion: kpt.dev/v1
          exitCode: 0
          items:
          - exitCode: 0
            image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
            results:
            - message: namespace [base] updated to "edge", 2 value(s) changed
              severity: info
            - message: all `depends-on` annotations are up-to-date. no `namespace` changed
              severity: info
          kind: FunctionResultList
          metadata: {}
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:27:56Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: plain
    namespace: fleet
    resourceVersion: '238'
    uid: ee91bc23-af1b-4c54-98ee-47d43aef093a
  spec:
    downstream:
      package: plain
      repo: edge
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T03:27:56Z'
      message: all validation checks passed
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:27:57Z'
      message: successfully ensured downstream package variant
      reason: NoErrors
      status: 'True'
      type: Ready
    downstreamTargets:
    - name: edge.plain.packagevariant-1
      renderStatus:
        error: ''
        result:
          exitCode: 0
          metadata: {}
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:27:56Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: renamed
    namespace: fleet
    resourceVersion: '241'
    uid: 9beacc40-65f8-4737-b920-6b9c0d1afd04
  spec:
    downstream:
      package: renamed
      repo: edge
    pipeline:
      mutators:
      - configMap:
          source: '[r[''metadata''].update(name=''site-app'') for r in ctx.resource_list[''items''] if r[''metadata''][''name''] == ''app'' and ''data'' in r]'
        image: ghcr.io/kptdev/krm-functions-catalog/starlark:v0.4.3
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T03:27:57Z'
      message: all validation checks passed
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:27:58Z'
      message: successfully ensured downstream package variant
      reason: NoErrors
      status: 'True'
      type: Ready
    downstreamTargets:
    - name: edge.renamed.packagevariant-1
      renderStatus:
        error: ''
        result:
          apiVersion: kpt.dev/v1
          exitCode: 0
          items:
          - exitCode: 0
            image: ghcr.io/kptdev/krm-functions-catalog/starlark:v0.4.3
          kind: FunctionResultList
          metadata: {}
