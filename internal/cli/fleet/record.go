package fleet

import (
	"net/url"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/localrepo"
)

// recordAnnotation, in a Kptfile, says which variant built the package. It does on disk what owner
// references and status do in a cluster, and it is written in the same step as the package.
const recordAnnotation = "config.porch.kpt.dev/built"

type record struct {
	Variant string
	Set     string
	// Path tells the package from a person's copy of it.
	Path string
	// Orphan remembers the deletion policy for when the variant is gone.
	Orphan bool
	renderState
}

// renderState is what one run must tell the next about rendering, so that it renders only if need be.
type renderState struct {
	// Unrendered is set by a change that was written with --no-render.
	Unrendered bool
	// Undone is the digest of a change by the variant that the package's own pipeline reverts.
	Undone string
}

func recordFor(j *job, state renderState) record {
	r := record{Variant: manifests.ID(j.variant), Path: oneWord(j.path), renderState: state}
	r.Orphan = j.variant.Spec.DeletionPolicy == v1alpha1.DeletionOrphan
	if j.variant.Set != nil {
		r.Set = manifests.ID(j.variant.Set)
	}
	return r
}

// readRecord returns nil unless a build made the package at this very path.
func readRecord(kptfileText, path string) (*record, error) {
	if !strings.Contains(kptfileText, recordAnnotation) {
		return nil, nil
	}
	parsed, err := kptfile.Parse(kptfileText)
	if err != nil {
		return nil, krm.InFile(path+"/"+krm.KptfileName, err)
	}
	fields := map[string]string{}
	for word := range strings.FieldsSeq(parsed.Annotations[recordAnnotation]) {
		key, value, _ := strings.Cut(word, "=")
		fields[key] = value
	}
	if fields["path"] != oneWord(path) {
		return nil, nil
	}
	state := renderState{Unrendered: fields["rendered"] == "false", Undone: fields["undone"]}
	return &record{fields["variant"], fields["set"], fields["path"], fields["deletionPolicy"] == string(v1alpha1.DeletionOrphan), state}, nil
}

// String returns the annotation's value: words of the form key=value.
func (r record) String() string {
	words := []string{"path=" + r.Path, "variant=" + r.Variant}
	if r.Set != "" {
		words = append(words, "set="+r.Set)
	}
	if r.Orphan {
		words = append(words, "deletionPolicy="+string(v1alpha1.DeletionOrphan))
	}
	if r.Unrendered {
		words = append(words, "rendered=false")
	}
	if r.Undone != "" {
		words = append(words, "undone="+r.Undone)
	}
	return strings.Join(words, " ")
}

func oneWord(path string) string { return (&url.URL{Path: path}).EscapedPath() }

func withRecord(pkg *localrepo.Package, r record) (*localrepo.Package, error) {
	return editKptfile(pkg, func(text string) (string, error) { return kptfile.SetAnnotation(text, recordAnnotation, r.String()) })
}

// withoutRecord keeps the record out of merges, where it would count as a local or an upstream edit.
func withoutRecord(pkg *localrepo.Package) (*localrepo.Package, error) {
	if !strings.Contains(pkg.Files[krm.KptfileName], recordAnnotation) {
		return pkg, nil
	}
	return editKptfile(pkg, func(text string) (string, error) { return kptfile.RemoveAnnotation(text, recordAnnotation) })
}

func editKptfile(pkg *localrepo.Package, edit func(string) (string, error)) (*localrepo.Package, error) {
	text, err := edit(pkg.Files[krm.KptfileName])
	if err != nil {
		return nil, err
	}
	files := pkg.Files.Clone()
	files[krm.KptfileName] = text
	return &localrepo.Package{Files: files, Modes: pkg.Modes}, nil
}
