#!/usr/bin/env bash
# Runs the steps of docs/tutorial.md on a temporary copy of examples/, and fails if one goes wrong.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
binary=${PKGVAR:-$root/bin/pkgvar}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$root/examples/." "$work"
cd "$work"

pkgvar() { "$binary" "$@"; }

say() { printf '\n## %s\n' "$*"; }

# expect CODE COMMAND... shows a command, runs it and checks its exit code.
expect() {
  local want=$1 got=0
  shift
  printf '$%s\n' "$(printf ' %q' "$@")"
  "$@" || got=$?
  if [[ $got != "$want" ]]; then
    echo "demo: the exit code was $got, not $want" >&2
    exit 1
  fi
}

# edit FILE OLD NEW, because sed -i differs between GNU and BSD.
edit() {
  printf '(in %s, "%s" becomes "%s")\n' "$@"
  sed "s/$2/$3/" "$1" >"$1.new"
  mv "$1.new" "$1"
}

say "Apply a variant to a package"
expect 0 cp -R repos/catalog/web lab
expect 0 pkgvar mutate -f variant.yaml lab

say "The Kptfile gains lines, and keeps every byte that it had"
expect 1 diff -u repos/catalog/web/Kptfile lab/Kptfile

say "A second run changes nothing"
cp -R lab lab.before
expect 0 pkgvar mutate -f variant.yaml lab
diff -r lab.before lab

say "Build a fleet from a set"
expect 0 pkgvar build -f fleet --repos repos

say "One site scales up by hand, and upstream moves to a new image"
edit repos/lima/web/deployment.yaml "replicas: 2" "replicas: 5"
edit repos/catalog/web/deployment.yaml nginx:1.27.0 nginx:1.28.0
expect 1 pkgvar diff -f fleet --repos repos

say "Build again: the site gets the new image and keeps its replicas"
expect 0 pkgvar build -f fleet --repos repos
expect 0 grep nginx:1.28.0 repos/lima/web/deployment.yaml
expect 0 grep replicas:.5 repos/lima/web/deployment.yaml
expect 0 pkgvar diff -f fleet --repos repos

say "Declare the site's edit as a patch: no resource changes, and no edit is left"
expect 1 pkgvar edits -f fleet --repos repos -o patches
printf '(fleet/set.yaml gets the overrides of the tutorial)\n'
sed -n '/^  overrides:/,/replicas: 5/p' "$root/docs/tutorial.md" >>fleet/set.yaml
cp repos/lima/web/deployment.yaml edited.txt
expect 0 pkgvar build -f fleet --repos repos
diff edited.txt repos/lima/web/deployment.yaml
expect 0 pkgvar edits -f fleet --repos repos

say "Take the function out of the set: what it wrote goes, and the site's replicas stay"
expect 0 grep 'namespace: web-lima' repos/lima/web/deployment.yaml
printf '(in fleet/set.yaml, the pipeline is deleted)\n'
sed '/pipeline:/,/valueExpr:/d' fleet/set.yaml >set.new
mv set.new fleet/set.yaml
expect 0 pkgvar build -f fleet --repos repos
expect 1 grep -r 'namespace: web-lima' repos/lima/web
expect 0 grep -E 'namespace|replicas:.5' repos/lima/web/deployment.yaml
