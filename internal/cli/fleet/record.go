package fleet

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// recordAnnotation, in a Kptfile, says which variant built the package. It does on disk what owner
// references and status do for the controller, and it is written in the same step as the package.
const recordAnnotation = "config.porch.kpt.dev/built"

type record struct {
	Variant string
	Set     string
	// Path tells the package from a person's copy of it.
	Path string
	// Holders are the packages in which a recursive build found the variant, its set or its target.
	Holders []string
	// Orphan remembers the deletion policy for when the variant is gone.
	Orphan bool
	// AwaitsCommit has the lock go back to a real commit once the upstream's files are committed.
	AwaitsCommit bool
	// upstreamDirectory is from the lock beside the annotation.
	upstreamDirectory string
	memory
}

func recordFor(j *job, known memory) record {
	r := record{Variant: manifests.ID(j.variant), Path: oneWord(j.path), AwaitsCommit: j.awaitsCommit, memory: known}
	for _, holder := range j.holders {
		r.Holders = append(r.Holders, oneWord(holder))
	}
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
	words := map[string]string{}
	for word := range strings.FieldsSeq(parsed.Annotations[recordAnnotation]) {
		key, value, _ := strings.Cut(word, "=")
		words[key] = value
	}
	if words["path"] != oneWord(path) {
		return nil, nil
	}
	list := func(key string) []string {
		return strings.FieldsFunc(words[key], func(r rune) bool { return r == ',' })
	}
	lock := cmp.Or(parsed.Lock, &kptfile.Lock{})
	return &record{
		Variant: words["variant"], Set: words["set"], Path: words["path"], Orphan: words["deletionPolicy"] == string(v1alpha1.DeletionOrphan),
		Holders: list("in"), AwaitsCommit: words["lock"] == "commit", upstreamDirectory: lock.Directory,
		memory: memory{
			Derivation: v1alpha1.Derivation{Digest: words["digest"], Edits: v1alpha1.Edits(words["edits"]), Reworked: words["reworked"] == "true", Replaced: list("replaced")},
			Unrendered: words["rendered"] == "false", Undone: words["undone"], Found: words["found"],
			Source: words["source"], Previous: words["previous"], Saved: list("saved"),
		},
	}, nil
}

// String returns the annotation's value: words of the form key=value.
func (r record) String() string {
	only := func(set bool, value string) string {
		if set {
			return value
		}
		return ""
	}
	var words []string
	for _, word := range [][2]string{
		{"path", r.Path}, {"variant", r.Variant}, {"set", r.Set}, {"in", strings.Join(r.Holders, ",")},
		{"deletionPolicy", only(r.Orphan, string(v1alpha1.DeletionOrphan))},
		{"rendered", only(r.Unrendered, "false")}, {"undone", r.Undone}, {"found", r.Found}, {"lock", only(r.AwaitsCommit, "commit")},
		{"digest", r.Digest}, {"edits", string(r.Edits)}, {"reworked", only(r.Reworked, "true")}, {"replaced", strings.Join(r.Replaced, ",")},
		{"source", r.Source}, {"previous", r.Previous}, {"saved", strings.Join(r.Saved, ",")},
	} {
		if word[1] != "" {
			words = append(words, word[0]+"="+word[1])
		}
	}
	return strings.Join(words, " ")
}

func oneWord(path string) string { return (&url.URL{Path: path}).EscapedPath() }

func withRecord(pkg *folder.Package, r record) (*folder.Package, error) {
	return editKptfile(pkg, func(text string) (string, error) { return kptfile.SetAnnotation(text, recordAnnotation, r.String()) })
}

// withoutRecord keeps the record out of merges, where it would count as a local or an upstream edit.
func withoutRecord(pkg *folder.Package) (*folder.Package, error) {
	if !strings.Contains(pkg.Files[krm.KptfileName], recordAnnotation) {
		return pkg, nil
	}
	return editKptfile(pkg, func(text string) (string, error) { return kptfile.RemoveAnnotation(text, recordAnnotation) })
}

func editKptfile(pkg *folder.Package, edit func(string) (string, error)) (*folder.Package, error) {
	text, err := edit(pkg.Files[krm.KptfileName])
	if err != nil {
		return nil, err
	}
	files := pkg.Files.Clone()
	files[krm.KptfileName] = text
	return &folder.Package{Files: files, Modes: pkg.Modes}, nil
}
