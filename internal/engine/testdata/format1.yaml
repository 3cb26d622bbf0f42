# What the controller of commit f8033b5 left in Porch v1.5.7. Never regenerate it with later code.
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
        namespace: upstream-ns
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
        namespace: upstream-ns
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
        namespace: upstream-ns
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
        namespace: upstream-ns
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
  edge.conflict.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        name: conflict
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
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
        size: site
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
        name: conflict
        package-path: conflict
        namespace: upstream-ns
        tier: gold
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
  edge.conflict.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        name: conflict
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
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
        name: conflict
        package-path: conflict
        namespace: upstream-ns
        tier: gold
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
  edge.conflict.packagevariant-2:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        name: conflict
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-2
          config.porch.kpt.dev/rebased-on: edge.conflict.packagevariant-2/edge.conflict.site
          config.porch.kpt.dev/merge-conflicts: "[{\"text\":\"app.yaml: ConfigMap base/app: data.size: upstream has m, local had site\",\"file\":\"app.yaml\",\"resource\":\"|ConfigMap|base|app\",\"path\":[\"data\",\"size\"],\"digest\":\"6d839a1685259c7565fb8e0f\"}]"
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v2
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v2
          commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
      info:
        description: an app
        readinessGates:
        - conditionType: config.porch.kpt.dev/merge-conflict
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
        - type: config.porch.kpt.dev/merge-conflict
          status: "False"
          reason: MergeConflict
          message: |-
            Review these conflicts, then set this condition to True or remove its gate:
            app.yaml: ConfigMap base/app: data.size: upstream has m, local had site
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
        name: conflict
        package-path: conflict
        namespace: upstream-ns
        tier: gold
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
  edge.conflict.site:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        name: conflict
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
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
        size: site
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
        name: conflict
        package-path: conflict
        namespace: upstream-ns
        tier: gold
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
  edge.draft.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /draft
        name: draft
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|draft'
          config.porch.kpt.dev/variant: 3ff5d3c0-7534-4b46-8b85-fdfc19219253/edge.draft.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
          name: PackageVariant.draft..0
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
        namespace: upstream-ns
        tier: gold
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
  edge.draft.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /draft
        name: draft
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|draft'
          config.porch.kpt.dev/variant: 3ff5d3c0-7534-4b46-8b85-fdfc19219253/edge.draft.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
          name: PackageVariant.draft..0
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
        namespace: upstream-ns
        tier: gold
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
  edge.draft.packagevariant-2:
    Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata: # kpt-merge: /draft
        name: draft
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|draft'
          config.porch.kpt.dev/variant: 3ff5d3c0-7534-4b46-8b85-fdfc19219253/edge.draft.packagevariant-2
          config.porch.kpt.dev/rebased-on: edge.draft.packagevariant-2/edge.draft.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v2
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v2
          commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
          name: PackageVariant.draft..0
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
        namespace: upstream-ns
        tier: gold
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
          config.porch.kpt.dev/variant: c97bd868-6c45-4593-8d57-b3ea5673721c/edge.edited.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "True"
          reason: ConfigInjected
          message: injected resource "east" from cluster
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
          name: PackageVariant.edited..0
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
        namespace: upstream-ns
        tier: gold
        region: east
    site.yaml: |
      apiVersion: v1
      data:
        url: one
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
          config.porch.kpt.dev/injection-point: site
          config.porch.kpt.dev/source-digest: 76f4ae90393f1685734d7ad6a247003485181f51433b586bd75889d55f21df76
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
    templated/base/serviceaccount-east-runner.yaml: |
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: east-runner
        annotations:
          config.porch.kpt.dev/template: edited/base
          config.porch.kpt.dev/source-digest: 47bf8841b4e58344bb17d8755388cf8f037fe45c39418f1cd0d8515fda9654ee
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
          config.porch.kpt.dev/variant: c97bd868-6c45-4593-8d57-b3ea5673721c/edge.edited.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "True"
          reason: ConfigInjected
          message: injected resource "east" from cluster
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
          name: PackageVariant.edited..0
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
        namespace: upstream-ns
        tier: gold
        region: east
    site.yaml: |
      apiVersion: v1
      data:
        url: one
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
          config.porch.kpt.dev/injection-point: site
          config.porch.kpt.dev/source-digest: 76f4ae90393f1685734d7ad6a247003485181f51433b586bd75889d55f21df76
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
    templated/base/serviceaccount-east-runner.yaml: |
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: east-runner
        annotations:
          config.porch.kpt.dev/template: edited/base
          config.porch.kpt.dev/source-digest: 47bf8841b4e58344bb17d8755388cf8f037fe45c39418f1cd0d8515fda9654ee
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
          config.porch.kpt.dev/variant: c97bd868-6c45-4593-8d57-b3ea5673721c/edge.edited.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "True"
          reason: ConfigInjected
          message: injected resource "east" from cluster
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMap:
            namespace: edge
          name: PackageVariant.edited..0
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
        namespace: upstream-ns
        tier: gold
        region: east
    site.yaml: |
      apiVersion: v1
      data:
        url: one
      kind: ConfigMap
      metadata: # kpt-merge: base/site
        annotations:
          kpt.dev/config-injection: optional
          internal.kpt.dev/upstream-identifier: '|ConfigMap|base|site'
          config.porch.kpt.dev/injection-point: site
          config.porch.kpt.dev/source-digest: 76f4ae90393f1685734d7ad6a247003485181f51433b586bd75889d55f21df76
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
    templated/base/serviceaccount-east-runner.yaml: |
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: east-runner
        annotations:
          config.porch.kpt.dev/template: edited/base
          config.porch.kpt.dev/source-digest: 47bf8841b4e58344bb17d8755388cf8f037fe45c39418f1cd0d8515fda9654ee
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
          config.porch.kpt.dev/variant: d09e4169-7e84-4d30-8207-73d1671396fe/edge.plain.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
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
        namespace: upstream-ns
        tier: gold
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
          config.porch.kpt.dev/variant: d09e4169-7e84-4d30-8207-73d1671396fe/edge.plain.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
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
        namespace: upstream-ns
        tier: gold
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
          config.porch.kpt.dev/variant: 84760406-7dbb-462e-9cc3-5351e2c9c2f9/edge.renamed.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/starlark:v0.4.3
          configMap:
            source: '[r[''metadata''].update(name=''site-app'') for r in ctx.resource_list[''items''] if r[''metadata''][''name''] == ''app'' and ''data'' in r]'
          name: PackageVariant.renamed..0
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
        namespace: upstream-ns
        tier: gold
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
          config.porch.kpt.dev/variant: 84760406-7dbb-462e-9cc3-5351e2c9c2f9/edge.renamed.packagevariant-1
      upstream:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: https://git.example.com/bp.git
          directory: app
          ref: app/v1
          commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      info:
        description: an app
      status:
        conditions:
        - type: config.injection.ConfigMap.site
          status: "False"
          reason: NoResourceSelected
          message: no injector names an existing object of this kind
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/starlark:v0.4.3
          configMap:
            source: '[r[''metadata''].update(name=''site-app'') for r in ctx.resource_list[''items''] if r[''metadata''][''name''] == ''app'' and ''data'' in r]'
          name: PackageVariant.renamed..0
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
        namespace: upstream-ns
        tier: gold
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
- metadata:
    creationTimestamp: '2026-12-29T04:56:36Z'
    name: bp.app.main
    namespace: default
    resourceVersion: dfb9421298996b6f7db40ba7f6974134a5793dac
    uid: 5a4d59e6-d8be-52c4-96be-513b191019bc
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
    publishTimestamp: '2026-12-29T04:56:37Z'
    selfLock:
      git:
        commit: dfb9421298996b6f7db40ba7f6974134a5793dac
        directory: app
        ref: main
        repo: https://git.example.com/bp.git
      type: git
    upstreamLock: {}
- metadata:
    creationTimestamp: '2026-12-29T04:56:35Z'
    name: bp.app.v1
    namespace: default
    resourceVersion: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
    uid: adf011ca-1ea1-5c24-967c-ce9d6096b218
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
    publishTimestamp: '2026-12-29T04:56:35Z'
    selfLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
    upstreamLock: {}
- metadata:
    creationTimestamp: '2026-12-29T04:56:36Z'
    name: bp.app.v2
    namespace: default
    resourceVersion: 1687609789c6889048e3dd8f595b6cea1d0ef814
    uid: 2c3b283e-49a1-509f-9519-eefe02c611c2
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
    publishTimestamp: '2026-12-29T04:56:36Z'
    selfLock:
      git:
        commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
        directory: app
        ref: app/v2
        repo: https://git.example.com/bp.git
      type: git
    upstreamLock: {}
- metadata:
    creationTimestamp: '2026-12-29T04:56:37Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: bp.app.v3
    namespace: default
    resourceVersion: dfb9421298996b6f7db40ba7f6974134a5793dac
    uid: 11c6445d-293d-5508-86ce-aa65dee3ae4c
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
    publishTimestamp: '2026-12-29T04:56:37Z'
    selfLock:
      git:
        commit: dfb9421298996b6f7db40ba7f6974134a5793dac
        directory: app
        ref: app/v3
        repo: https://git.example.com/bp.git
      type: git
    upstreamLock: {}
- metadata:
    creationTimestamp: '2026-12-29T04:56:43Z'
    name: edge.conflict.main
    namespace: default
    resourceVersion: 42f4968fd2bf6d509ba36d9ab95c0581060beb0f
    uid: 05b9e3d2-2ae7-521c-8f88-f8b7137d5c5f
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|conflict
    packageName: conflict
    repository: edge
    revision: -1
    tasks:
    - edit:
        sourceRef:
          name: edge.conflict.packagevariant-1
      type: edit
    workspaceName: main
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:45Z'
    selfLock:
      git:
        commit: 42f4968fd2bf6d509ba36d9ab95c0581060beb0f
        directory: conflict
        ref: main
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:47Z'
    name: edge.conflict.packagevariant-2
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: conflict
      uid: 0b1305b9-22e6-43c5-8c81-06c039b02505
    resourceVersion: c4c926778f099c1b9365fce4728d35c25eece274
    uid: 2af69920-78e7-515b-9ac4-d82ab77aaac4
  spec:
    lifecycle: Draft
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/merge-conflicts: '[{"text":"app.yaml: ConfigMap base/app: data.size: upstream has m, local had site","file":"app.yaml","resource":"|ConfigMap|base|app","path":["data","size"],"digest":"6d839a1685259c7565fb8e0f"}]'
        config.porch.kpt.dev/rebased-on: edge.conflict.packagevariant-2/edge.conflict.site
        config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-2
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|conflict
    packageName: conflict
    readinessGates:
    - conditionType: config.porch.kpt.dev/merge-conflict
    repository: edge
    tasks:
    - edit:
        sourceRef:
          name: edge.conflict.site
      type: edit
    workspaceName: packagevariant-2
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    - message: |-
        Review these conflicts, then set this condition to True or remove its gate:
        app.yaml: ConfigMap base/app: data.size: upstream has m, local had site
      reason: MergeConflict
      status: 'False'
      type: config.porch.kpt.dev/merge-conflict
    deployment: true
    publishTimestamp: null
    selfLock:
      git:
        commit: c4c926778f099c1b9365fce4728d35c25eece274
        directory: conflict
        ref: drafts/conflict/packagevariant-2
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
        directory: app
        ref: app/v2
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:42Z'
    name: edge.conflict.packagevariant-1
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: conflict
      uid: 0b1305b9-22e6-43c5-8c81-06c039b02505
    resourceVersion: e9b8daad8cbe4c0e70098e8573566fcadbef76d3
    uid: 18953f8f-782a-559d-8162-6ed7e124b316
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|conflict
    packageName: conflict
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:43Z'
    selfLock:
      git:
        commit: e9b8daad8cbe4c0e70098e8573566fcadbef76d3
        directory: conflict
        ref: conflict/v1
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:45Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.conflict.site
    namespace: default
    resourceVersion: 42f4968fd2bf6d509ba36d9ab95c0581060beb0f
    uid: 8d184928-c1e3-5ab8-b69d-99341137740e
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 0b1305b9-22e6-43c5-8c81-06c039b02505/edge.conflict.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|conflict
    packageName: conflict
    repository: edge
    revision: 2
    tasks:
    - edit:
        sourceRef:
          name: edge.conflict.packagevariant-1
      type: edit
    workspaceName: site
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:45Z'
    selfLock:
      git:
        commit: 42f4968fd2bf6d509ba36d9ab95c0581060beb0f
        directory: conflict
        ref: conflict/v2
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:42Z'
    name: edge.draft.main
    namespace: default
    resourceVersion: ab374928414e486e476fc1286e6c86299ca8ee04
    uid: 30d1c61e-b6e4-5f5f-9e60-b3a5e4d74de8
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 3ff5d3c0-7534-4b46-8b85-fdfc19219253/edge.draft.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|draft
    packageName: draft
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:41Z'
    selfLock:
      git:
        commit: ab374928414e486e476fc1286e6c86299ca8ee04
        directory: draft
        ref: main
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:46Z'
    name: edge.draft.packagevariant-2
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: draft
      uid: 3ff5d3c0-7534-4b46-8b85-fdfc19219253
    resourceVersion: d2fd340c6cc0e26ff7a40ffcec63f3b23536dd05
    uid: f980ffaa-300e-52b5-b13d-8c7afa6147ff
  spec:
    lifecycle: Draft
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/rebased-on: edge.draft.packagevariant-2/edge.draft.packagevariant-1
        config.porch.kpt.dev/variant: 3ff5d3c0-7534-4b46-8b85-fdfc19219253/edge.draft.packagevariant-2
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|draft
    packageName: draft
    repository: edge
    tasks:
    - edit:
        sourceRef:
          name: edge.draft.packagevariant-1
      type: edit
    workspaceName: packagevariant-2
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: null
    selfLock:
      git:
        commit: d2fd340c6cc0e26ff7a40ffcec63f3b23536dd05
        directory: draft
        ref: drafts/draft/packagevariant-2
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
        directory: app
        ref: app/v2
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:41Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.draft.packagevariant-1
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: draft
      uid: 3ff5d3c0-7534-4b46-8b85-fdfc19219253
    resourceVersion: ab374928414e486e476fc1286e6c86299ca8ee04
    uid: 1b8ff2b1-dd0d-5c26-a25a-c7a547208313
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 3ff5d3c0-7534-4b46-8b85-fdfc19219253/edge.draft.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|draft
    packageName: draft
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:41Z'
    selfLock:
      git:
        commit: ab374928414e486e476fc1286e6c86299ca8ee04
        directory: draft
        ref: draft/v1
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:41Z'
    name: edge.edited.main
    namespace: default
    resourceVersion: 1fbdc9ffc7096cd3d2701e782cf0858b6c8a0109
    uid: abaa3f1a-041b-51f6-80bc-89f0762e8db2
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: c97bd868-6c45-4593-8d57-b3ea5673721c/edge.edited.packagevariant-1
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
    publishTimestamp: '2026-12-29T04:56:44Z'
    selfLock:
      git:
        commit: 1fbdc9ffc7096cd3d2701e782cf0858b6c8a0109
        directory: edited
        ref: main
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:40Z'
    name: edge.edited.packagevariant-1
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: edited
      uid: c97bd868-6c45-4593-8d57-b3ea5673721c
    resourceVersion: d070f22866dab85b6c8c7cc0342ca8e18f40f243
    uid: ff609d9a-57ed-58ee-b1a5-7121df40dad7
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: c97bd868-6c45-4593-8d57-b3ea5673721c/edge.edited.packagevariant-1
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
    publishTimestamp: '2026-12-29T04:56:40Z'
    selfLock:
      git:
        commit: d070f22866dab85b6c8c7cc0342ca8e18f40f243
        directory: edited
        ref: edited/v1
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:44Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.edited.site
    namespace: default
    resourceVersion: 1fbdc9ffc7096cd3d2701e782cf0858b6c8a0109
    uid: 54326797-59cb-5708-86cc-57809b7e65e5
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: c97bd868-6c45-4593-8d57-b3ea5673721c/edge.edited.packagevariant-1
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
    publishTimestamp: '2026-12-29T04:56:44Z'
    selfLock:
      git:
        commit: 1fbdc9ffc7096cd3d2701e782cf0858b6c8a0109
        directory: edited
        ref: edited/v2
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:38Z'
    name: edge.plain.main
    namespace: default
    resourceVersion: a2aa9a10f8a682038fbc253b3f961742a940eddd
    uid: e970bfff-d947-5d11-b3d5-27b337cfcd5b
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: d09e4169-7e84-4d30-8207-73d1671396fe/edge.plain.packagevariant-1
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:38Z'
    selfLock:
      git:
        commit: a2aa9a10f8a682038fbc253b3f961742a940eddd
        directory: plain
        ref: main
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:38Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.plain.packagevariant-1
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: plain
      uid: d09e4169-7e84-4d30-8207-73d1671396fe
    resourceVersion: a2aa9a10f8a682038fbc253b3f961742a940eddd
    uid: 4feaac50-aa69-5238-8eae-c08f3d496e64
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: d09e4169-7e84-4d30-8207-73d1671396fe/edge.plain.packagevariant-1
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:38Z'
    selfLock:
      git:
        commit: a2aa9a10f8a682038fbc253b3f961742a940eddd
        directory: plain
        ref: plain/v1
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:39Z'
    name: edge.renamed.main
    namespace: default
    resourceVersion: 189253bc26cc6965d6b9401d580019b6fc91057a
    uid: 17ea677f-584c-5bb1-a677-a604190ff47f
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 84760406-7dbb-462e-9cc3-5351e2c9c2f9/edge.renamed.packagevariant-1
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:39Z'
    selfLock:
      git:
        commit: 189253bc26cc6965d6b9401d580019b6fc91057a
        directory: renamed
        ref: main
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
- metadata:
    creationTimestamp: '2026-12-29T04:56:39Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.renamed.packagevariant-1
    namespace: default
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: renamed
      uid: 84760406-7dbb-462e-9cc3-5351e2c9c2f9
    resourceVersion: 189253bc26cc6965d6b9401d580019b6fc91057a
    uid: 59a875bb-5ba0-5e0e-85b5-3dd6d05b3cf2
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 84760406-7dbb-462e-9cc3-5351e2c9c2f9/edge.renamed.packagevariant-1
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-29T04:56:39Z'
    selfLock:
      git:
        commit: 189253bc26cc6965d6b9401d580019b6fc91057a
        directory: renamed
        ref: renamed/v1
        repo: https://git.example.com/edge.git
      type: git
    upstreamLock:
      git:
        commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
        directory: app
        ref: app/v1
        repo: https://git.example.com/bp.git
      type: git
variants:
- metadata:
    creationTimestamp: '2026-12-29T04:56:42Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 2
    name: conflict
    namespace: default
    resourceVersion: '293'
    uid: 0b1305b9-22e6-43c5-8c81-06c039b02505
  spec:
    downstream:
      package: conflict
      repo: edge
    upstream:
      package: app
      repo: bp
      workspaceName: v2
  status:
    checked: 28615db8a0f84b55b489c953
    conditions:
    - lastTransitionTime: '2026-12-29T04:56:47Z'
      message: 'merge conflicts wait for a person in edge.conflict.packagevariant-2; review them, then set its condition config.porch.kpt.dev/merge-conflict to True: app.yaml: ConfigMap base/app: data.size:
        upstream has m, local had site'
      observedGeneration: 2
      reason: MergeConflict
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-29T04:56:47Z'
      message: 'merge conflicts wait for a person in edge.conflict.packagevariant-2; review them, then set its condition config.porch.kpt.dev/merge-conflict to True: app.yaml: ConfigMap base/app: data.size:
        upstream has m, local had site'
      observedGeneration: 2
      reason: MergeConflict
      status: 'True'
      type: Stalled
    - lastTransitionTime: '2026-12-29T04:56:47Z'
      message: edge.conflict.packagevariant-2 waits for the gates config.porch.kpt.dev/merge-conflict
      observedGeneration: 2
      reason: Gated
      status: 'False'
      type: Published
    downstreamTargets:
    - name: edge.conflict.packagevariant-2
    observedGeneration: 2
    owned:
    - names:
      - edge.conflict.packagevariant-1
      - edge.conflict.packagevariant-2
      package: conflict
      repo: edge
    upstream:
      commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
      name: bp.app.v2
      revision: 2
      workspaceName: v2
- metadata:
    creationTimestamp: '2026-12-29T04:56:41Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 2
    name: draft
    namespace: default
    resourceVersion: '289'
    uid: 3ff5d3c0-7534-4b46-8b85-fdfc19219253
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
      workspaceName: v2
  status:
    checked: 336332222e7f8279d8ac87fa
    conditions:
    - lastTransitionTime: '2026-12-29T04:56:41Z'
      message: edge.draft.packagevariant-2 is up to date
      observedGeneration: 2
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-29T04:56:41Z'
      message: ''
      observedGeneration: 2
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-29T04:56:46Z'
      message: edge.draft.packagevariant-2 waits to be proposed
      observedGeneration: 2
      reason: Draft
      status: 'False'
      type: Published
    downstreamTargets:
    - name: edge.draft.packagevariant-2
    observedGeneration: 2
    owned:
    - names:
      - edge.draft.packagevariant-1
      - edge.draft.packagevariant-2
      package: draft
      repo: edge
    upstream:
      commit: 1687609789c6889048e3dd8f595b6cea1d0ef814
      name: bp.app.v2
      revision: 2
      workspaceName: v2
- metadata:
    creationTimestamp: '2026-12-29T04:56:39Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: edited
    namespace: default
    resourceVersion: '283'
    uid: c97bd868-6c45-4593-8d57-b3ea5673721c
  spec:
    downstream:
      package: edited
      repo: edge
    injectors:
    - name: east
    packageContext:
      data:
        region: east
    pipeline:
      mutators:
      - configMap:
          namespace: edge
        image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
    resources:
    - name: base
      template: |
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: "{{ region }}-runner"
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    checked: c751c2a2b824c180b06a5fc8
    conditions:
    - lastTransitionTime: '2026-12-29T04:56:40Z'
      message: edge.edited.site is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-29T04:56:40Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-29T04:56:41Z'
      message: ''
      observedGeneration: 1
      reason: Published
      status: 'True'
      type: Published
    downstreamTargets:
    - name: edge.edited.site
    observedGeneration: 1
    owned:
    - names:
      - edge.edited.packagevariant-1
      package: edited
      repo: edge
    resources:
    - kind: ServiceAccount
      present: 1
      wanted: 1
    sources:
    - apiVersion: v1
      kind: ConfigMap
      name: east
    upstream:
      commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      name: bp.app.v1
      revision: 1
      workspaceName: v1
- metadata:
    creationTimestamp: '2026-12-29T04:56:37Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: plain
    namespace: default
    resourceVersion: '245'
    uid: d09e4169-7e84-4d30-8207-73d1671396fe
  spec:
    downstream:
      package: plain
      repo: edge
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    checked: 162dbcf94e5f5ac0b937cba3
    conditions:
    - lastTransitionTime: '2026-12-29T04:56:38Z'
      message: edge.plain.packagevariant-1 is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-29T04:56:37Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-29T04:56:39Z'
      message: ''
      observedGeneration: 1
      reason: Published
      status: 'True'
      type: Published
    downstreamTargets:
    - name: edge.plain.packagevariant-1
    observedGeneration: 1
    owned:
    - names:
      - edge.plain.packagevariant-1
      package: plain
      repo: edge
    upstream:
      commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      name: bp.app.v1
      revision: 1
      workspaceName: v1
- metadata:
    creationTimestamp: '2026-12-29T04:56:38Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: renamed
    namespace: default
    resourceVersion: '254'
    uid: 84760406-7dbb-462e-9cc3-5351e2c9c2f9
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
    checked: 0a3a40a15fd73dd9effd5d1a
    conditions:
    - lastTransitionTime: '2026-12-29T04:56:39Z'
      message: edge.renamed.packagevariant-1 is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-29T04:56:39Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-29T04:56:40Z'
      message: ''
      observedGeneration: 1
      reason: Published
      status: 'True'
      type: Published
    downstreamTargets:
    - name: edge.renamed.packagevariant-1
    observedGeneration: 1
    owned:
    - names:
      - edge.renamed.packagevariant-1
      package: renamed
      repo: edge
    upstream:
      commit: 0078f0cb76031ef1f0dde2d5c67f7c944827dd2a
      name: bp.app.v1
      revision: 1
      workspaceName: v1
