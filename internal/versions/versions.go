// Package versions reads the version in a workspace's name.
package versions

import (
	"regexp"

	"github.com/Masterminds/semver/v3"
)

var dashed = regexp.MustCompile(`^(v?\d+)-(\d+)-(\d+)(-|$)`)

// OfWorkspace reads v1-2-3 as v1.2.3, because Porch creates no workspace with a dot in its name.
func OfWorkspace(name string) (*semver.Version, error) {
	return semver.NewVersion(dashed.ReplaceAllString(name, "$1.$2.$3$4"))
}
