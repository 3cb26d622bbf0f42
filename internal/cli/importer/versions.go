package importer

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

var (
	rangeSigns = regexp.MustCompile(`[\^~<>=*|]|\.[xX]$| - `)
	// A repository with several products puts a name before each version, as in controller-v1.2.3.
	namedVersion = regexp.MustCompile(`^(|.*?[-/_@])(v\d.*|\d+\.\d.*)$`)
	namedRange   = regexp.MustCompile(`^(|.*?[-/_@])v?([\^~<>=*].*|\d+\..*)$`)
)

func isRange(text string) bool { return rangeSigns.MatchString(text) }

// highestTag returns the tag of the highest version in a range, which may have a name before it, or "".
func highestTag(tags []string, wanted string) (highest string) {
	parts := namedRange.FindStringSubmatch(wanted)
	if parts == nil {
		return ""
	}
	constraint, err := semver.NewConstraint(parts[2])
	if err != nil {
		return ""
	}
	var best *semver.Version
	for _, tag := range tags {
		rest, hasName := strings.CutPrefix(tag, parts[1])
		// A bare number is a date or a build.
		version, err := semver.NewVersion(rest)
		if hasName && err == nil && strings.ContainsAny(rest, "v.") && constraint.Check(version) && (best == nil || !version.LessThan(best)) {
			best, highest = version, tag
		}
	}
	return highest
}

// newerTag returns the highest release of the same product that is past a tag, or "".
func newerTag(tags []string, tag string) string {
	parts := namedVersion.FindStringSubmatch(tag)
	if parts == nil {
		return ""
	}
	return highestTag(tags, parts[1]+">"+parts[2])
}
