package merge

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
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
	// Approvers and specializers set conditions on every revision; that is no change to the package.
	edits := slices.DeleteFunc(set.Edits(), func(e Edit) bool {
		return path.Base(e.File) == krm.KptfileName && len(e.Path) > 0 && e.Path[0] == "status"
	})
	if len(edits) == 0 {
		return nil
	}
	return fmt.Errorf("%w (%s); undo them or use resource-merge", ErrLocalChanges, summarize(describeEdits(edits), "; "))
}

func describeEdits(edits []Edit) []string {
	var texts []string
	for _, edit := range edits {
		texts = append(texts, edit.String())
	}
	return printable(texts)
}

// overwrite lets upstream replace all but the root Kptfile. A local addition stays if keepsAddition says so.
func overwrite(set *set, keepsAddition func(file string) bool) []string {
	var discarded []Edit
	for _, r := range set.Resources {
		edits := set.ResourceEdits(r)
		isAddition := r.Base == nil && r.Upstream == nil
		if (r.Local != nil && r.Local.Path == krm.KptfileName) || (isAddition && keepsAddition(r.Local.Path)) {
			continue
		}
		if r.Local != nil || r.Upstream != nil {
			discarded = append(discarded, edits...)
		}
		r.Base = r.Local
	}
	for _, t := range set.Texts {
		if t.Base == nil && t.Upstream == nil && keepsAddition(t.Path) {
			continue
		}
		if t.Local != nil || t.Upstream != nil {
			discarded = append(discarded, t.Edits()...)
		}
		t.Base = t.Local
	}
	return describeEdits(discarded)
}

// replacePipeline lets upstream's pipeline replace the local one, whose config files are replaced too.
func replacePipeline(set *set) []string {
	r := rootKptfile(set)
	edits := slices.DeleteFunc(set.ResourceEdits(r), func(e Edit) bool { return len(e.Path) == 0 || e.Path[0] != "pipeline" })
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
