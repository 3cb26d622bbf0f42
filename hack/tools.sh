#!/usr/bin/env bash
# Prints the folder that holds programs for the tests. Those that this machine lacks are fetched into bin/, from conda-forge if it can.
#   hack/tools.sh kube  etcd, kube-apiserver and kubectl
#   hack/tools.sh helm  helm
#   hack/tools.sh git   a git that knows reftable: 2.45 or later
set -euo pipefail

kubernetes=1.34
setup_envtest=sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3
helm_module=helm.sh/helm/v3/cmd/helm@v3.19.0

tool=${1:-}
root=$(cd "$(dirname "$0")/.." && pwd)
prefix=$root/bin/$tool

# For each tool: its programs, their packages, and two functions that print a folder or fail.
# installed finds this machine's own copy, and with_go fetches one where there is no micromamba.
case $tool in
kube)
  programs=(etcd kube-apiserver kubectl)
  packages=(etcd "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes")
  advice="set KUBEBUILDER_ASSETS to a folder that holds them"
  installed() { [[ -n ${KUBEBUILDER_ASSETS:-} ]] && echo "$KUBEBUILDER_ASSETS"; }
  with_go() { go run "$setup_envtest" use "$kubernetes.x" --bin-dir "$root/bin/envtest" --print path; }
  ;;
helm)
  programs=(helm)
  packages=(kubernetes-helm)
  advice="install helm"
  installed() { command -v helm >/dev/null && dirname "$(command -v helm)"; }
  with_go() { GOBIN=$prefix/bin go install "$helm_module" >&2 && echo "$prefix/bin"; }
  ;;
git)
  programs=(git)
  packages=("git>=2.45")
  advice="install git 2.45 or later"
  installed() { [[ $(git init -h 2>&1) == *ref-format* ]] && dirname "$(command -v git)"; }
  with_go() { false; }
  ;;
*)
  echo "usage: hack/tools.sh kube|helm|git" >&2
  exit 2
  ;;
esac

has_programs() {
  for program in "${programs[@]}"; do
    [[ -x $1/$program ]] || return
  done
}

with_conda() {
  has_programs "$prefix/bin" ||
    { command -v micromamba >/dev/null &&
      micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge --override-channels "${packages[@]}" >&2; } ||
    return
  echo "$prefix/bin"
}

if ! folder=$(installed || with_conda || with_go); then
  echo "cannot fetch ${programs[*]}: install micromamba, or $advice" >&2
  exit 1
fi
if ! has_programs "$folder"; then
  echo "$folder must hold the programs ${programs[*]}" >&2
  exit 1
fi
# Tests run in their own folders, so the path must be absolute.
cd "$folder" && pwd
