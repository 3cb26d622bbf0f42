apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- service-account.yaml
- controller.yaml
- sources.yaml
- leader-election.yaml
