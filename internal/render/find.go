package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/distribution/reference"
	"github.com/google/shlex"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render/internal/builtin"
	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/internal/render/internal/program"
)

// substitute is what the options put in an image's place: an executable, or else a built-in image.
type substitute struct {
	executable string
	builtIn    image
}

// CheckBuiltIn refuses what cannot be a value of Options.BuiltIns.
func CheckBuiltIn(name string) error {
	wanted := parseImage(name)
	switch tags := builtin.Tags(wanted.name); {
	case len(tags) == 0:
		return fmt.Errorf("no function named %q is built in", wanted.name)
	case wanted.version != "" && new(builtin.Catalog).Find(wanted.name, wanted.version) == nil:
		return fmt.Errorf("%s is not built in; the built-in versions are %s", name, strings.Join(tags, ", "))
	}
	return nil
}

// find returns the way to run a function, and its default time limit.
func (r *Renderer) find(declared v1alpha1.Function) (function.Func, time.Duration, error) {
	switch {
	case declared.Exec != "":
		run, err := r.findExec(declared.Exec)
		return run, DefaultProgramTimeout, err
	case declared.Image == builtin.ContextImage:
		return builtin.GenerateContext, DefaultScriptTimeout, nil
	}
	name := declared.Image
	if declared.Tag != "" {
		untagged, _ := splitImage(name)
		name = untagged + ":" + declared.Tag
	}
	wanted := parseImage(name)
	instead := cmp.Or(r.substitutes[image{wanted.name, cmp.Or(wanted.version, ":latest")}], r.substitutes[image{name: wanted.name}])
	if instead.executable != "" {
		return program.Command(instead.executable), DefaultProgramTimeout, nil
	}
	wanted = image{cmp.Or(instead.builtIn.name, wanted.name), cmp.Or(instead.builtIn.version, wanted.version)}
	if allowed := tagRange(declared.Tag); allowed != nil && instead.builtIn.version == "" {
		if wanted.version = highest(builtin.Tags(wanted.name), allowed); wanted.version == "" {
			return nil, 0, fmt.Errorf("%w: tag: no built-in version is in the range %q, and any other needs the registry's list of tags; give one tag, %s",
				ErrCannotRun, declared.Tag, otherChoices(declared.Image, wanted.name))
		}
	}
	if run := r.builtIns.Find(wanted.name, wanted.version); run != nil {
		return run, DefaultScriptTimeout, nil
	}
	// An engine would take a name that starts with a dash for one of its flags.
	if _, err := reference.Parse(name); err != nil {
		return nil, 0, fmt.Errorf("%q is not an image: %w", name, err)
	}
	run, err := r.containers.Image(pullable(name))
	if err != nil {
		return nil, 0, fmt.Errorf("%w: the image is not built in, and %w; start docker or podman, %s", ErrCannotRun, err, otherChoices(name, wanted.name))
	}
	return run, DefaultProgramTimeout, nil
}

func otherChoices(name, builtIn string) string {
	builtInTags := builtin.Tags(builtIn)
	choices := fmt.Sprintf("give --fn %s=EXECUTABLE, or skip rendering with --no-render", name)
	if len(builtInTags) == 0 {
		return choices
	}
	return fmt.Sprintf("use a built-in version (%s) in the Kptfile or with --fn %s=builtin:%s:%s, %s",
		strings.Join(builtInTags, ", "), name, builtIn, builtInTags[len(builtInTags)-1], choices)
}

// tagRange returns nil for a tag that is no range.
func tagRange(tag string) *semver.Constraints {
	if _, err := semver.NewVersion(tag); err == nil || tag == "" {
		return nil
	}
	allowed, err := semver.NewConstraint(tag)
	if err != nil {
		return nil
	}
	return allowed
}

// highest returns the highest release in a range as ":tag", or "". A tag such as v0.4 moves, and is no release.
func highest(sortedTags []string, allowed *semver.Constraints) string {
	for _, tag := range slices.Backward(sortedTags) {
		if version, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v")); err == nil && allowed.Check(version) {
			return ":" + tag
		}
	}
	return ""
}

func (r *Renderer) findExec(command string) (function.Func, error) {
	if !r.options.AllowExec {
		return nil, fmt.Errorf("%w: an exec function runs with your rights; give --allow-exec if you trust the package", ErrCannotRun)
	}
	words, err := shlex.Split(command)
	if err != nil {
		return nil, fmt.Errorf("exec is not a command line: %w", err)
	}
	if len(words) == 0 {
		return nil, errors.New("exec names no program")
	}
	return program.Command(words[0], words[1:]...), nil
}
