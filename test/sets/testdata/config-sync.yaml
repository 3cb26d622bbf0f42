# Stand-ins for Config Sync's kinds, whose status a test writes with the object.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rootsyncs.configsync.gke.io
spec:
  group: configsync.gke.io
  scope: Namespaced
  names: {kind: RootSync, plural: rootsyncs}
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcegroups.kpt.dev
spec:
  group: kpt.dev
  scope: Namespaced
  names: {kind: ResourceGroup, plural: resourcegroups}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
