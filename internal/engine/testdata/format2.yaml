# What the controller of commit ee55791 left in Porch v1.5.7. Never regenerate it with later code.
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
  edge.conflict.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-1
        name: conflict
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-1
        name: conflict
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
      info:
        description: an app
        readinessGates:
        - conditionType: config.porch.kpt.dev/merge-conflict
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/merge-conflicts: "[{\"text\":\"app.yaml: ConfigMap base/app: data.size: upstream has m, local had site\",\"local\":\"site\",\"file\":\"app.yaml\",\"resource\":\"|ConfigMap|base|app\",\"path\":[\"data\",\"size\"],\"digest\":\"6d839a1685259c7565fb8e0f\",\"written\":\"71aa3f2f5d87d4eef4f8ce00\"}]"
          config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-2
          config.porch.kpt.dev/rebased-on: edge.conflict.packagevariant-2/edge.conflict.site
        name: conflict
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v2
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v2
          commit: d9c230eafac9972699f49fd701e26d42f110d55e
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
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /conflict
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|conflict'
          config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-1
        name: conflict
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
  edge.draft.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /draft
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|draft'
          config.porch.kpt.dev/variant: aa3c820d-b8e2-44ce-a368-cbb18f47c095/edge.draft.packagevariant-1
        name: draft
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /edited
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|edited'
          config.porch.kpt.dev/variant: e166eaf4-4c49-4d50-9e77-ecabdcbfb828/edge.edited.packagevariant-1
        name: edited
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
        tier: gold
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
          config.porch.kpt.dev/injection-point: site
          config.porch.kpt.dev/source-digest: 76f4ae90393f1685734d7ad6a247003485181f51433b586bd75889d55f21df76
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
  edge.edited.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /edited
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|edited'
          config.porch.kpt.dev/variant: e166eaf4-4c49-4d50-9e77-ecabdcbfb828/edge.edited.packagevariant-1
        name: edited
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
        tier: gold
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
          config.porch.kpt.dev/injection-point: site
          config.porch.kpt.dev/source-digest: 76f4ae90393f1685734d7ad6a247003485181f51433b586bd75889d55f21df76
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
  edge.edited.site:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /edited
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|edited'
          config.porch.kpt.dev/variant: e166eaf4-4c49-4d50-9e77-ecabdcbfb828/edge.edited.packagevariant-1
        name: edited
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
        tier: gold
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
          config.porch.kpt.dev/injection-point: site
          config.porch.kpt.dev/source-digest: 76f4ae90393f1685734d7ad6a247003485181f51433b586bd75889d55f21df76
          kpt.dev/injected-resource: east
        name: site
        namespace: edge
  edge.plain.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /plain
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|plain'
          config.porch.kpt.dev/variant: d2b70646-6c63-4ba8-a239-7578d8605f73/edge.plain.packagevariant-1
        name: plain
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /plain
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|plain'
          config.porch.kpt.dev/variant: d2b70646-6c63-4ba8-a239-7578d8605f73/edge.plain.packagevariant-1
        name: plain
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /renamed
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
          config.porch.kpt.dev/variant: df0c5923-0d69-4b86-b218-f238e402d2c1/edge.renamed.packagevariant-1
        name: renamed
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /renamed
        annotations:
          config.kubernetes.io/local-config: "true"
          internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
          config.porch.kpt.dev/variant: df0c5923-0d69-4b86-b218-f238e402d2c1/edge.renamed.packagevariant-1
        name: renamed
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
  edge.stale.main:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /stale
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|stale'
          config.porch.kpt.dev/variant: b9b3f9d9-e41b-4c92-a4c4-56a807839f69/edge.stale.packagevariant-2
          config.porch.kpt.dev/rebased-on: edge.stale.packagevariant-2/edge.stale.packagevariant-1
        name: stale
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
        name: stale
        package-path: stale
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
  edge.stale.packagevariant-1:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /stale
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|stale'
          config.porch.kpt.dev/variant: b9b3f9d9-e41b-4c92-a4c4-56a807839f69/edge.stale.packagevariant-1
        name: stale
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
          name: PackageVariant.stale..0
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
        name: stale
        package-path: stale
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
  edge.stale.packagevariant-2:
    Kptfile: |
      apiVersion: kpt.dev/v1
      info:
        description: an app
      kind: Kptfile
      metadata: # kpt-merge: /stale
        annotations:
          config.kubernetes.io/local-config: 'true'
          internal.kpt.dev/upstream-identifier: 'kpt.dev|Kptfile|default|stale'
          config.porch.kpt.dev/variant: b9b3f9d9-e41b-4c92-a4c4-56a807839f69/edge.stale.packagevariant-2
          config.porch.kpt.dev/rebased-on: edge.stale.packagevariant-2/edge.stale.packagevariant-1
        name: stale
      upstream:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
      upstreamLock:
        type: git
        git:
          repo: http://127.0.0.1:39445/fleet-bp.git
          directory: app
          ref: app/v1
          commit: dd079004e233357b4e3c22023b801d11b2216093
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
        name: stale
        package-path: stale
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
revisions:
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:49Z'
    name: bp.app.main
    namespace: fleet
    resourceVersion: 844a56bdc9fc53c7c2c65b93012b8ed3de487a38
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
    publishTimestamp: '2026-12-31T03:29:51Z'
    selfLock:
      git:
        commit: 844a56bdc9fc53c7c2c65b93012b8ed3de487a38
        directory: app
        ref: main
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:48Z'
    name: bp.app.v1
    namespace: fleet
    resourceVersion: dd079004e233357b4e3c22023b801d11b2216093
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
    publishTimestamp: '2026-12-31T03:29:48Z'
    selfLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:50Z'
    name: bp.app.v2
    namespace: fleet
    resourceVersion: d9c230eafac9972699f49fd701e26d42f110d55e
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
    publishTimestamp: '2026-12-31T03:29:50Z'
    selfLock:
      git:
        commit: d9c230eafac9972699f49fd701e26d42f110d55e
        directory: app
        ref: app/v2
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:51Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: bp.app.v3
    namespace: fleet
    resourceVersion: 844a56bdc9fc53c7c2c65b93012b8ed3de487a38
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
    publishTimestamp: '2026-12-31T03:29:51Z'
    selfLock:
      git:
        commit: 844a56bdc9fc53c7c2c65b93012b8ed3de487a38
        directory: app
        ref: app/v3
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
    upstreamLock: {}
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:09Z'
    name: edge.conflict.main
    namespace: fleet
    resourceVersion: aa182b8033d8771fa1f1b706eda8bc4f907f1526
    uid: c9e4e16a-35f3-5472-8ea0-9aace862cf66
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|conflict
    packageName: conflict
    repository: edge
    revision: -1
    workspaceName: main
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:30:15Z'
    publishedBy: admin
    selfLock:
      git:
        commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
        directory: conflict
        ref: main
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:20Z'
    name: edge.conflict.packagevariant-2
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: conflict
      uid: 27320793-375e-4fda-a3c5-1cc5ee98d8b2
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: 2b319b39f8bf80a0346892b5985253411b02ed14
    uid: 7e32c09b-5fbf-5be1-964a-ec57aaeab498
  spec:
    lifecycle: Draft
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/merge-conflicts: '[{"text":"app.yaml: ConfigMap base/app: data.size: upstream has m, local had site","local":"site","file":"app.yaml","resource":"|ConfigMap|base|app","path":["data","size"],"digest":"6d839a1685259c7565fb8e0f","written":"71aa3f2f5d87d4eef4f8ce00"}]'
        config.porch.kpt.dev/rebased-on: edge.conflict.packagevariant-2/edge.conflict.site
        config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-2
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
        commit: 2b319b39f8bf80a0346892b5985253411b02ed14
        directory: conflict
        ref: drafts/conflict/packagevariant-2
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: d9c230eafac9972699f49fd701e26d42f110d55e
        directory: app
        ref: app/v2
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:53Z'
    name: edge.conflict.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: conflict
      uid: 27320793-375e-4fda-a3c5-1cc5ee98d8b2
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: dd0a7abdfb07fbb98b9946ea01e4e159be211e03
    uid: cf16a1d4-9c2d-5297-b98f-1ea07a36732d
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-1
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
    publishTimestamp: '2026-12-31T03:30:09Z'
    publishedBy: admin
    selfLock:
      git:
        commit: dd0a7abdfb07fbb98b9946ea01e4e159be211e03
        directory: conflict
        ref: conflict/v1
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:14Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.conflict.site
    namespace: fleet
    resourceVersion: aa182b8033d8771fa1f1b706eda8bc4f907f1526
    uid: a3707e84-392a-5aae-8bda-f8e900c33127
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: 27320793-375e-4fda-a3c5-1cc5ee98d8b2/edge.conflict.packagevariant-1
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
    publishTimestamp: '2026-12-31T03:30:15Z'
    publishedBy: admin
    selfLock:
      git:
        commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
        directory: conflict
        ref: conflict/v2
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:53Z'
    name: edge.draft.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: draft
      uid: aa3c820d-b8e2-44ce-a368-cbb18f47c095
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: a264a04748ba68a95a3f1cd040aa24d210137f01
    uid: 26c290d8-7334-5d60-adfe-f5a79e3cbe8d
  spec:
    lifecycle: Draft
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: aa3c820d-b8e2-44ce-a368-cbb18f47c095/edge.draft.packagevariant-1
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
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: null
    selfLock:
      git:
        commit: a264a04748ba68a95a3f1cd040aa24d210137f01
        directory: draft
        ref: drafts/draft/packagevariant-1
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:03Z'
    name: edge.edited.main
    namespace: fleet
    resourceVersion: aa182b8033d8771fa1f1b706eda8bc4f907f1526
    uid: 2260db23-caff-5324-967e-4889d56d0958
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: e166eaf4-4c49-4d50-9e77-ecabdcbfb828/edge.edited.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|edited
    packageName: edited
    repository: edge
    revision: -1
    workspaceName: main
  status:
    conditions:
    - message: injected resource "east" from cluster
      reason: ConfigInjected
      status: 'True'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:30:13Z'
    publishedBy: admin
    selfLock:
      git:
        commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
        directory: edited
        ref: main
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    name: edge.edited.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: edited
      uid: e166eaf4-4c49-4d50-9e77-ecabdcbfb828
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: 5c799a3395bac21e950a2bb689d06243fe612b87
    uid: c842cd7e-0ff5-5670-a6b3-37a78eb2e216
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: e166eaf4-4c49-4d50-9e77-ecabdcbfb828/edge.edited.packagevariant-1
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
    publishTimestamp: '2026-12-31T03:30:02Z'
    publishedBy: admin
    selfLock:
      git:
        commit: 5c799a3395bac21e950a2bb689d06243fe612b87
        directory: edited
        ref: edited/v1
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:13Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.edited.site
    namespace: fleet
    resourceVersion: 914243c0034ea8816509efcca6c756a006525cf6
    uid: fe38027e-7341-5039-af52-89205dee85fd
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: e166eaf4-4c49-4d50-9e77-ecabdcbfb828/edge.edited.packagevariant-1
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
    publishTimestamp: '2026-12-31T03:30:13Z'
    publishedBy: admin
    selfLock:
      git:
        commit: 914243c0034ea8816509efcca6c756a006525cf6
        directory: edited
        ref: edited/v2
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:56Z'
    name: edge.plain.main
    namespace: fleet
    resourceVersion: aa182b8033d8771fa1f1b706eda8bc4f907f1526
    uid: 6af1d724-245b-55f4-a5e1-873e9e4d6b8b
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: d2b70646-6c63-4ba8-a239-7578d8605f73/edge.plain.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|plain
    packageName: plain
    repository: edge
    revision: -1
    workspaceName: main
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:29:55Z'
    publishedBy: admin
    selfLock:
      git:
        commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
        directory: plain
        ref: main
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.plain.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: plain
      uid: d2b70646-6c63-4ba8-a239-7578d8605f73
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: a8d150a8f4bc565a7303ac9c54835fa361e2aa61
    uid: 3f536def-9a9f-5e8f-8c5c-ce079077ca2e
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: d2b70646-6c63-4ba8-a239-7578d8605f73/edge.plain.packagevariant-1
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
    publishTimestamp: '2026-12-31T03:29:55Z'
    publishedBy: admin
    selfLock:
      git:
        commit: a8d150a8f4bc565a7303ac9c54835fa361e2aa61
        directory: plain
        ref: plain/v1
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:59Z'
    name: edge.renamed.main
    namespace: fleet
    resourceVersion: aa182b8033d8771fa1f1b706eda8bc4f907f1526
    uid: a31536ae-ad7c-5b54-ae92-54ef9cbb9d9a
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: df0c5923-0d69-4b86-b218-f238e402d2c1/edge.renamed.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|renamed
    packageName: renamed
    repository: edge
    revision: -1
    workspaceName: main
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:29:59Z'
    publishedBy: admin
    selfLock:
      git:
        commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
        directory: renamed
        ref: main
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.renamed.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: renamed
      uid: df0c5923-0d69-4b86-b218-f238e402d2c1
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: 551d1a18142df9141efbbea10ed123352cf8d359
    uid: 98f6e349-a6ff-57bd-8506-af8d0f9cf5ce
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: df0c5923-0d69-4b86-b218-f238e402d2c1/edge.renamed.packagevariant-1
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
    publishTimestamp: '2026-12-31T03:29:59Z'
    publishedBy: admin
    selfLock:
      git:
        commit: 551d1a18142df9141efbbea10ed123352cf8d359
        directory: renamed
        ref: renamed/v1
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:13Z'
    name: edge.stale.main
    namespace: fleet
    resourceVersion: 5c849bd20a1da559e84fda0bb2621e63c16fdc93
    uid: b258e96b-4f25-5b58-973b-dc4e94667475
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/rebased-on: edge.stale.packagevariant-2/edge.stale.packagevariant-1
        config.porch.kpt.dev/variant: b9b3f9d9-e41b-4c92-a4c4-56a807839f69/edge.stale.packagevariant-2
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|stale
    packageName: stale
    repository: edge
    revision: -1
    tasks:
    - edit:
        sourceRef:
          name: edge.stale.packagevariant-1
      type: edit
    workspaceName: main
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:30:24Z'
    selfLock:
      git:
        commit: 5c849bd20a1da559e84fda0bb2621e63c16fdc93
        directory: stale
        ref: main
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:29:53Z'
    name: edge.stale.packagevariant-1
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: stale
      uid: b9b3f9d9-e41b-4c92-a4c4-56a807839f69
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: 6daa29b03e3e0694bdf4ad2cb9109c774bfd9200
    uid: 727f37c7-c18f-508f-b593-7d03a78f8bb3
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/variant: b9b3f9d9-e41b-4c92-a4c4-56a807839f69/edge.stale.packagevariant-1
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|stale
    packageName: stale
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
    publishTimestamp: '2026-12-31T03:30:13Z'
    publishedBy: admin
    selfLock:
      git:
        commit: 6daa29b03e3e0694bdf4ad2cb9109c774bfd9200
        directory: stale
        ref: stale/v1
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
- apiVersion: porch.kpt.dev/v1alpha1
  kind: PackageRevision
  metadata:
    creationTimestamp: '2026-12-31T03:30:20Z'
    labels:
      kpt.dev/latest-revision: 'true'
    name: edge.stale.packagevariant-2
    namespace: fleet
    ownerReferences:
    - apiVersion: config.porch.kpt.dev/v1alpha1
      controller: true
      kind: PackageVariant
      name: stale
      uid: b9b3f9d9-e41b-4c92-a4c4-56a807839f69
    - apiVersion: config.porch.kpt.dev/v1alpha1
      kind: PackageVariantAnchor
      name: pkgvar
      uid: pkgvar-fleet
    resourceVersion: 5c849bd20a1da559e84fda0bb2621e63c16fdc93
    uid: 9966b76d-0489-52c5-af7b-a811f9310de1
  spec:
    lifecycle: Published
    packageMetadata:
      annotations:
        config.kubernetes.io/local-config: 'true'
        config.porch.kpt.dev/rebased-on: edge.stale.packagevariant-2/edge.stale.packagevariant-1
        config.porch.kpt.dev/variant: b9b3f9d9-e41b-4c92-a4c4-56a807839f69/edge.stale.packagevariant-2
        internal.kpt.dev/upstream-identifier: kpt.dev|Kptfile|default|stale
    packageName: stale
    repository: edge
    revision: 2
    tasks:
    - edit:
        sourceRef:
          name: edge.stale.packagevariant-1
      type: edit
    workspaceName: packagevariant-2
  status:
    conditions:
    - message: no injector names an existing object of this kind
      reason: NoResourceSelected
      status: 'False'
      type: config.injection.ConfigMap.site
    deployment: true
    publishTimestamp: '2026-12-31T03:30:24Z'
    selfLock:
      git:
        commit: 5c849bd20a1da559e84fda0bb2621e63c16fdc93
        directory: stale
        ref: stale/v2
        repo: http://127.0.0.1:39445/fleet-edge.git
      type: git
    upstreamLock:
      git:
        commit: dd079004e233357b4e3c22023b801d11b2216093
        directory: app
        ref: app/v1
        repo: http://127.0.0.1:39445/fleet-bp.git
      type: git
variants:
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 2
    name: conflict
    namespace: fleet
    resourceVersion: '301'
    uid: 27320793-375e-4fda-a3c5-1cc5ee98d8b2
  spec:
    downstream:
      package: conflict
      repo: edge
    upstream:
      package: app
      repo: bp
      workspaceName: v2
  status:
    branch:
      commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      held: 2
      highest: 2
    checked: dc55b2acf7129f1e55b0ede2
    clonedFrom: app
    conditions:
    - lastTransitionTime: '2026-12-31T03:30:20Z'
      message: 'merge conflicts wait for a person in edge.conflict.packagevariant-2; review them, then set its condition config.porch.kpt.dev/merge-conflict to True: app.yaml: ConfigMap base/app: data.size:
        upstream has m, local had site'
      observedGeneration: 2
      reason: MergeConflict
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T03:30:20Z'
      message: 'merge conflicts wait for a person in edge.conflict.packagevariant-2; review them, then set its condition config.porch.kpt.dev/merge-conflict to True: app.yaml: ConfigMap base/app: data.size:
        upstream has m, local had site'
      observedGeneration: 2
      reason: MergeConflict
      status: 'True'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:30:20Z'
      message: edge.conflict.packagevariant-2 waits for the gates config.porch.kpt.dev/merge-conflict
      observedGeneration: 2
      reason: Gated
      status: 'False'
      type: Published
    derived:
    - digest: eaceb504d6338d7f73686d06
      edits: None
      name: edge.conflict.packagevariant-1
    - digest: f1bf9567c983327c0181d370
      edits: None
      name: edge.conflict.packagevariant-2
    downstreamTargets:
    - name: edge.conflict.packagevariant-2
    observedGeneration: 2
    owned:
    - names:
      - edge.conflict.packagevariant-1
      - edge.conflict.packagevariant-2
      package: conflict
      repo: edge
    published:
      commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      name: edge.conflict.site
      revision: 2
      specDigest: a5760bc67df0001dd7f84a39
      time: '2026-12-31T03:30:15Z'
    upstream:
      commit: d9c230eafac9972699f49fd701e26d42f110d55e
      name: bp.app.v2
      revision: 2
      workspaceName: v2
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: draft
    namespace: fleet
    resourceVersion: '262'
    uid: aa3c820d-b8e2-44ce-a368-cbb18f47c095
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
    branch: {}
    checked: 64cc4950d8fb55ae0ad33e47
    clonedFrom: app
    conditions:
    - lastTransitionTime: '2026-12-31T03:29:53Z'
      message: edge.draft.packagevariant-1 is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:29:53Z'
      message: edge.draft.packagevariant-1 waits to be proposed
      observedGeneration: 1
      reason: Draft
      status: 'False'
      type: Published
    derived:
    - digest: 74bff9b11590973de955e0f6
      edits: None
      name: edge.draft.packagevariant-1
    downstreamTargets:
    - name: edge.draft.packagevariant-1
    observedGeneration: 1
    owned:
    - names:
      - edge.draft.packagevariant-1
      package: draft
      repo: edge
    upstream:
      commit: dd079004e233357b4e3c22023b801d11b2216093
      name: bp.app.v1
      revision: 1
      workspaceName: v1
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: edited
    namespace: fleet
    resourceVersion: '305'
    uid: e166eaf4-4c49-4d50-9e77-ecabdcbfb828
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
    branch:
      commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      held: 2
      highest: 2
    checked: 5333e23da61de894fab0d170
    clonedFrom: app
    conditions:
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: edge.edited.site is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:30:03Z'
      message: ''
      observedGeneration: 1
      reason: Published
      status: 'True'
      type: Published
    derived:
    - digest: 48a2627e1a0002b791841cd2
      edits: None
      name: edge.edited.packagevariant-1
      replaced:
      - zone
    downstreamTargets:
    - name: edge.edited.site
    observedGeneration: 1
    owned:
    - names:
      - edge.edited.packagevariant-1
      package: edited
      repo: edge
    published:
      branchCommit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      commit: 914243c0034ea8816509efcca6c756a006525cf6
      name: edge.edited.site
      revision: 2
      specDigest: 39fd61cd68e42075a026c4b0
      time: '2026-12-31T03:30:14Z'
    sources:
    - apiVersion: v1
      kind: ConfigMap
      name: east
    upstream:
      commit: dd079004e233357b4e3c22023b801d11b2216093
      name: bp.app.v1
      revision: 1
      workspaceName: v1
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: plain
    namespace: fleet
    resourceVersion: '306'
    uid: d2b70646-6c63-4ba8-a239-7578d8605f73
  spec:
    downstream:
      package: plain
      repo: edge
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    branch:
      commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      held: 1
      highest: 1
    checked: 60dc1a17d4a799b11058f54f
    clonedFrom: app
    conditions:
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: edge.plain.packagevariant-1 is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:29:56Z'
      message: ''
      observedGeneration: 1
      reason: Published
      status: 'True'
      type: Published
    derived:
    - digest: 47efbce566a5aed344736b38
      edits: None
      name: edge.plain.packagevariant-1
    downstreamTargets:
    - name: edge.plain.packagevariant-1
    observedGeneration: 1
    owned:
    - names:
      - edge.plain.packagevariant-1
      package: plain
      repo: edge
    published:
      branchCommit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      commit: a8d150a8f4bc565a7303ac9c54835fa361e2aa61
      name: edge.plain.packagevariant-1
      revision: 1
      specDigest: c0bd98beca96d589ffd9fdea
      time: '2026-12-31T03:29:56Z'
    upstream:
      commit: dd079004e233357b4e3c22023b801d11b2216093
      name: bp.app.v1
      revision: 1
      workspaceName: v1
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 1
    name: renamed
    namespace: fleet
    resourceVersion: '307'
    uid: df0c5923-0d69-4b86-b218-f238e402d2c1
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
    branch:
      commit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      held: 1
      highest: 1
    checked: 1660b66d2ea2e6e95b1909c4
    clonedFrom: app
    conditions:
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: edge.renamed.packagevariant-1 is up to date
      observedGeneration: 1
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T03:29:52Z'
      message: ''
      observedGeneration: 1
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:29:59Z'
      message: ''
      observedGeneration: 1
      reason: Published
      status: 'True'
      type: Published
    derived:
    - digest: 9def847f158f4a1bea5683e8
      edits: None
      name: edge.renamed.packagevariant-1
    downstreamTargets:
    - name: edge.renamed.packagevariant-1
    observedGeneration: 1
    owned:
    - names:
      - edge.renamed.packagevariant-1
      package: renamed
      repo: edge
    published:
      branchCommit: aa182b8033d8771fa1f1b706eda8bc4f907f1526
      commit: 551d1a18142df9141efbbea10ed123352cf8d359
      name: edge.renamed.packagevariant-1
      revision: 1
      specDigest: 8ea653f60352833d58ffcf9b
      time: '2026-12-31T03:29:59Z'
    upstream:
      commit: dd079004e233357b4e3c22023b801d11b2216093
      name: bp.app.v1
      revision: 1
      workspaceName: v1
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    creationTimestamp: '2026-12-31T03:29:52Z'
    finalizers:
    - config.porch.kpt.dev/packagevariants
    generation: 2
    name: stale
    namespace: fleet
    resourceVersion: '310'
    uid: b9b3f9d9-e41b-4c92-a4c4-56a807839f69
  spec:
    downstream:
      package: stale
      repo: edge
    upstream:
      package: app
      repo: bp
      workspaceName: v1
  status:
    branch:
      commit: 5c849bd20a1da559e84fda0bb2621e63c16fdc93
      held: 2
      highest: 2
    checked: 2d96f95769ef5ac40e435a97
    clonedFrom: app
    conditions:
    - lastTransitionTime: '2026-12-31T03:29:53Z'
      message: edge.stale.packagevariant-2 is up to date
      observedGeneration: 2
      reason: NoErrors
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T03:29:53Z'
      message: ''
      observedGeneration: 2
      reason: Valid
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T03:30:24Z'
      message: ''
      observedGeneration: 2
      reason: Published
      status: 'True'
      type: Published
    - lastTransitionTime: '2026-12-31T03:30:20Z'
      message: the function set-namespace is removed, but what it wrote stays in the package; it may go with the next upgrade
      observedGeneration: 2
      reason: LastWrite
      status: 'True'
      type: Notice
    derived:
    - digest: 3771d51603786a71c1028ca4
      edits: None
      name: edge.stale.packagevariant-1
    - digest: f7315bbc61521ce5320ad05f
      edits: None
      name: edge.stale.packagevariant-2
    downstreamTargets:
    - name: edge.stale.packagevariant-2
    observedGeneration: 2
    owned:
    - names:
      - edge.stale.packagevariant-1
      - edge.stale.packagevariant-2
      package: stale
      repo: edge
    published:
      commit: 5c849bd20a1da559e84fda0bb2621e63c16fdc93
      name: edge.stale.packagevariant-2
      revision: 2
      specDigest: 2eac7c97a7d24903bb99f515
      time: '2026-12-31T03:30:24Z'
    upstream:
      commit: dd079004e233357b4e3c22023b801d11b2216093
      name: bp.app.v1
      revision: 1
      workspaceName: v1
