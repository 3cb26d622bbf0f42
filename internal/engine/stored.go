package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// stored is a Package with what is read from it.
type stored struct {
	Package
	kptfile *kptfile.Kptfile
	// content is Files without the bookkeeping of one revision.
	content krm.Files
	// open are its conflicts, less those of a draft whose local value is back. recorded counts them all.
	open     []conflicts.Record
	recorded int
	digest   string
}

func (d *derivation) open(pkg *Package) (*stored, error) {
	s := &stored{Package: *pkg}
	var err error
	if s.kptfile, err = kptfile.Of(pkg.Files); err != nil {
		return nil, err
	}
	if s.content, err = withoutBookkeeping(pkg.Files); err != nil {
		return nil, err
	}
	if s.open, err = conflicts.Open(pkg.Files); err != nil {
		return nil, err
	}
	s.recorded = len(s.open)
	if pkg.Draft {
		s.open = conflicts.Unsettled(pkg.Files, s.open)
	}
	s.digest = d.digest(s.content, s.recorded > 0)
	return s, nil
}

// untouched reports whether the files are what the variant last left.
func (s *stored) untouched() bool { return s.Derivation != nil && s.Derivation.Digest == s.digest }

// unedited reports whether the package is known to hold nobody's edits.
func (s *stored) unedited() bool { return s.untouched() && s.Derivation.Edits == v1alpha1.EditsNone }

// onlyOurs reports whether a draft is known to hold nothing but what the published revision and the spec give.
func (s *stored) onlyOurs() bool { return s.untouched() && !s.Derivation.Reworked }

// remembered returns what stays true of the package when it is changed in place.
func (s *stored) remembered() v1alpha1.Derivation {
	if s.Derivation == nil {
		return v1alpha1.Derivation{Edits: v1alpha1.EditsUnknown, Reworked: s.Draft}
	}
	known := *s.Derivation
	known.Reworked = s.Draft && !s.onlyOurs()
	if !s.untouched() && known.Edits == v1alpha1.EditsNone {
		known.Edits = v1alpha1.EditsSome
	}
	return known
}

func (s *stored) isPending() bool { return IsPending(s.kptfile) }

func (s *stored) isUnwritten() bool { return s.Draft && IsUnwritten(s.kptfile) }

// digest covers every byte that a person may have changed, and whether they have cleared the conflicts.
// It overlooks the Kptfile's layout, which Porch changes, and in a folder line endings, which git does.
func (d *derivation) digest(content krm.Files, conflicted bool) string {
	hash := sha256.New()
	fmt.Fprintln(hash, conflicted)
	for _, name := range content.Paths() {
		text := content[name]
		if d.InFolder && !strings.ContainsRune(text, 0) {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		if name == krm.KptfileName {
			text = meaningAndComments(text)
		}
		fmt.Fprintf(hash, "%q %d %s", name, len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

func meaningAndComments(text string) string {
	var comments []string
	for line := range strings.Lines(text) {
		if _, comment, found := strings.Cut(" "+line, " #"); found {
			comments = append(comments, strings.TrimSpace(comment))
		}
	}
	slices.Sort(comments)
	return krm.Digest(krm.Files{krm.KptfileName: text}) + strings.Join(comments, "\n")
}

// withoutBookkeeping removes what describes one revision and never passes to another:
// the variant's markers and gates, the record of conflicts, and the last render's status.
func withoutBookkeeping(files krm.Files) (krm.Files, error) {
	files = files.Clone()
	var changes []kptfile.Change
	if strings.Contains(files[krm.KptfileName], v1alpha1.GatesAnnotation) {
		changes = append(changes, withoutAddedGates)
	}
	for _, key := range []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation, v1alpha1.MergedAnnotation, v1alpha1.ConflictsAnnotation} {
		if strings.Contains(files[krm.KptfileName], key) {
			changes = append(changes, func(text string) (string, error) { return kptfile.RemoveAnnotation(text, key) })
		}
	}
	for _, gate := range []string{v1alpha1.PendingGate, v1alpha1.MergeConflictGate} {
		if strings.Contains(files[krm.KptfileName], gate) {
			changes = append(changes, withoutGate(gate)...)
		}
	}
	if err := kptfile.EditIn(files, changes...); err != nil {
		return nil, err
	}
	for name, text := range files {
		if path.Base(name) == krm.KptfileName && (strings.Contains(text, porchapi.RenderedCondition) || strings.Contains(text, "renderStatus")) {
			var err error
			if files[name], err = withoutRenderStatus(text); err != nil {
				return nil, krm.InFile(name, err)
			}
		}
	}
	return files, nil
}

func withoutRenderStatus(text string) (string, error) {
	text, err := kptfile.RemoveCondition(text, porchapi.RenderedCondition)
	if err != nil {
		return "", err
	}
	return yamledit.Edit(text, func(f *yamledit.File) error {
		for i, root := range f.Roots() {
			if yamlnode.Lookup(root, "status", "renderStatus") != nil {
				if err := f.Delete(i, []string{"status", "renderStatus"}); err != nil {
					return err
				}
				return f.DeleteEmpty(i, []string{"status"})
			}
		}
		return nil
	})
}

// same reports whether two packages differ in no value, comment or file.
func same(a, b krm.Files) bool { return len(merge.Differences(a, b)) == 0 }
