package merge

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// ErrLocalChanges is why fast-forward refuses a package that was edited.
var ErrLocalChanges = errors.New("the package has local changes")

// applyStrategy readies set for its merge, and describes the local edits that will be overwritten.
// Every strategy ends in the same merge: to overwrite something is to make the local version its base.
func applyStrategy(set *set, strategy v1alpha1.UpgradeStrategy) ([]string, error) {
	switch strategy {
	case v1alpha1.ResourceMerge:
		return nil, nil
	case v1alpha1.FastForward:
		return nil, refuseEdits(set)
	case v1alpha1.CopyMerge:
		return overwrite(set, func(string) bool { return true }), nil
	case v1alpha1.ForceDeleteReplace:
		return append(replacePipeline(set), overwrite(set, inIndependentSubpackage(set))...), nil
	}
	return nil, fmt.Errorf("spec.upgrade.strategy: %q is not resource-merge, fast-forward, force-delete-replace or copy-merge", strategy)
}

func refuseEdits(set *set) error {
	var edits []Difference
	for _, r := range set.Resources {
		// Approvers and specializers set conditions on every revision; that is no change to the package.
		edits = append(edits, slices.DeleteFunc(resourceEdits(r), func(e Difference) bool { return e.InKptfile("status") })...)
	}
	for _, t := range set.Texts {
		edits = append(edits, t.edits()...)
	}
	if len(edits) == 0 {
		return nil
	}
	return fmt.Errorf("%w (%s); undo them or use resource-merge", ErrLocalChanges, escape.Summarize(describeEdits(edits), "; "))
}

func describeEdits(edits []Difference) (texts []string) {
	for _, edit := range edits {
		what, done := "the file", "changed"
		if edit.Document != nil {
			what = edit.Document.String()
		}
		switch {
		case len(edit.Path) > 0:
			what += ": " + edit.Path.String()
		case edit.Before == nil:
			done = "added"
		case edit.After == nil:
			done = "deleted"
		}
		texts = append(texts, edit.File+": "+what+" was "+done)
	}
	return printable(texts)
}

// overwrite lets upstream replace all but the root Kptfile. A local addition stays if keepsAddition says so.
func overwrite(set *set, keepsAddition func(file string) bool) []string {
	var discarded []Difference
	for _, r := range set.Resources {
		isAddition := r.Base == nil && r.Upstream == nil
		if (r.Local != nil && r.Local.Path == krm.KptfileName) || (isAddition && keepsAddition(r.Local.Path)) {
			continue
		}
		if r.Local != nil || r.Upstream != nil {
			discarded = append(discarded, resourceEdits(r)...)
		}
		r.Base = r.Local
	}
	for _, t := range set.Texts {
		if t.Base == nil && t.Upstream == nil && keepsAddition(t.Path) {
			continue
		}
		if t.Local != nil || t.Upstream != nil {
			discarded = append(discarded, t.edits()...)
		}
		t.Base = t.Local
	}
	return describeEdits(discarded)
}

// replacePipeline lets upstream's pipeline replace the local one, whose config files are replaced too.
func replacePipeline(set *set) []string {
	r := rootKptfile(set)
	edits := slices.DeleteFunc(resourceEdits(r), func(e Difference) bool { return !e.InKptfile("pipeline") })
	r.Base.Take(r.Local, "pipeline")
	return describeEdits(edits)
}

func rootKptfile(set *set) *resource {
	return set.Resources[slices.IndexFunc(set.Resources, func(r *resource) bool {
		return r.Local != nil && r.Local.Path == krm.KptfileName
	})]
}

// inIndependentSubpackage tells the files of subpackages that were added locally from an upstream of their own.
func inIndependentSubpackage(set *set) func(file string) bool {
	var dirs []string
	for _, r := range set.Resources {
		if r.Base == nil && r.Upstream == nil && r.Local.IsKptfile() && yamlnode.Lookup(r.Local.Root(), "upstream") != nil {
			dirs = append(dirs, path.Dir(r.Local.Path)+"/")
		}
	}
	return func(file string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(file, dir) })
	}
}
