#!/usr/bin/env bash
# Prints the folder that holds etcd, kube-apiserver and kubectl, fetching them if need be.
set -euo pipefail

kubernetes=1.34
setup_envtest=sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3
root=$(cd "$(dirname "$0")/.." && pwd)
conda=$root/bin/kube

complete() {
  [[ -x $1/etcd && -x $1/kube-apiserver && -x $1/kubectl ]]
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  assets=$KUBEBUILDER_ASSETS
elif complete "$conda/bin"; then
  assets=$conda/bin
elif command -v micromamba >/dev/null &&
  micromamba create --yes --quiet --prefix "$conda" --channel conda-forge --override-channels \
    etcd "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" >&2; then
  assets=$conda/bin
elif ! assets=$(go run "$setup_envtest" use "$kubernetes.x" --bin-dir "$root/bin/envtest" --print path); then
  echo "cannot fetch etcd and kube-apiserver: install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds them and kubectl" >&2
  exit 1
fi

if ! complete "$assets"; then
  echo "$assets must hold the programs etcd, kube-apiserver and kubectl" >&2
  exit 1
fi
# Tests run in their own folders, so the path must be absolute.
cd "$assets" && pwd
