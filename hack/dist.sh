#!/usr/bin/env bash
# Writes release archives and their checksums to dist/.
#   PLATFORMS  os/arch pairs, such as "linux/amd64 darwin/arm64"; the default is this machine's
#   VERSION    the default is what git describes
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
if [[ ! $version =~ ^[A-Za-z0-9._+-]+$ ]]; then
  echo "dist: the version '$version' cannot be part of a file name; set VERSION" >&2
  exit 2
fi
read -r -a platforms <<<"${PLATFORMS:-$(go env GOHOSTOS)/$(go env GOHOSTARCH)}"
for platform in "${platforms[@]}"; do
  if [[ ! $platform =~ ^(linux|darwin)/[a-z0-9]+$ ]]; then
    echo "dist: the platform '$platform' is not linux/ARCH or darwin/ARCH" >&2
    exit 2
  fi
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"

for platform in "${platforms[@]}"; do
  name=pkgvar_${version}_${platform/\//_}
  # Without cgo the binaries are static, and leave out kpt's unused WebAssembly runtime.
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -o "$work/$name/" \
    -ldflags "-s -w -X $(go list -m)/internal/cli.version=$version" ./cmd/pkgvar ./cmd/pkgvar-controller
  cp -R README.md config/schemas "$work/$name/"
  tar -C "$work" -czf "$work/dist/$name.tar.gz" "$name"
done

checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd "$work/dist" && "${checksum[@]}" -- *.tar.gz >checksums.txt)

# Only now, so that a failed build leaves the last archives as they were.
rm -rf dist
mv "$work/dist" dist
ls dist/*
