# The CLI of commit ee55791 built repos/ from this. Never regenerate it with later code.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: renamed}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: east, package: renamed}
  pipeline:
    mutators:
    - image: starlark:v0.4.3
      configMap:
        source: "[r['metadata'].update(name='site-app') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]"
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: growing}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: east, package: growing}
  pipeline:
    mutators:
    - image: starlark:v0.4.3
      configMap:
        source: "[r['data'].update(size=r['data']['size'] + '+') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]"
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: edited}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: east, package: edited}
  pipeline:
    mutators:
    - image: set-namespace:v0.4.1
      configMap:
        namespace: east
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: conflict}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: east, package: conflict}
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: stale}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: east, package: stale}
