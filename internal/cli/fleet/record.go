package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// built is a package that a build has made.
type built struct {
	record.Record
	// upstreamDirectory is from its lock.
	upstreamDirectory string
}

func (j *job) owner() record.Owner {
	owner := record.Owner{
		Variant: manifests.ID(j.variant), Path: j.path, DeclaredIn: j.holders,
		Orphan: j.variant.Spec.DeletionPolicy == v1alpha1.DeletionOrphan, AwaitsCommit: j.awaitsCommit,
	}
	if j.variant.Set != nil {
		owner.Set = manifests.ID(j.variant.Set)
	}
	return owner
}

// readBuilt returns nil unless a build made the package at this very path.
func readBuilt(kptfileText, path string) (*built, error) {
	if !strings.Contains(kptfileText, v1alpha1.GroupVersion.Group) {
		return nil, nil
	}
	parsed, err := kptfile.Parse(kptfileText)
	if err != nil {
		return nil, krm.InFile(path+"/"+krm.KptfileName, err)
	}
	found, err := record.Of(parsed.Annotations)
	if err != nil {
		return nil, fmt.Errorf("%s/%w", path, err)
	}
	// A package that the controller wrote is not a build's to change or to prune.
	if found == nil || found.Path != path || found.Digest == "" && found.Format2.Variant == "" {
		return nil, nil
	}
	return &built{*found, cmp.Or(parsed.Lock, &kptfile.Lock{}).Directory}, nil
}

// withoutRecord returns a package as others derive from it.
func withoutRecord(pkg *folder.Package) (*folder.Package, error) {
	files, err := record.Strip(pkg.Files)
	return withoutCredentials(&folder.Package{Files: files, Modes: pkg.Modes}), err
}
