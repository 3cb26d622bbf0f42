#!/usr/bin/env bash
# Prints the folder that holds helm, fetching it if need be.
set -euo pipefail

helm_module=helm.sh/helm/v3/cmd/helm@v3.19.0
root=$(cd "$(dirname "$0")/.." && pwd)
prefix=$root/bin/helm

if helm=$(command -v helm); then
  cd "$(dirname "$helm")" && pwd
  exit
fi
if [[ ! -x $prefix/bin/helm ]] &&
  ! { command -v micromamba >/dev/null &&
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge --override-channels kubernetes-helm >&2; } &&
  ! GOBIN=$prefix/bin go install "$helm_module" >&2; then
  echo "cannot fetch helm: install it, or micromamba" >&2
  exit 1
fi
echo "$prefix/bin"
