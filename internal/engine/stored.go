package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// stored is a Package with what is read from it.
type stored struct {
	Package
	kptfile *kptfile.Kptfile
	// content is Files without pkgvar's notes.
	content krm.Files
	// record is empty if the package has none of its own.
	record record.Record
	// open are its conflicts, less those of a draft whose local value is back. recorded counts them all.
	open     []record.Conflict
	recorded int
	digest   string
	// live is the variant of today applied to the content. It tells what the spec and its sources are, and is never written.
	live func() (mutate.Result, error)
}

func (d *derivation) open(pkg *Package) (*stored, error) {
	s := &stored{Package: *pkg}
	var err error
	if s.kptfile, err = kptfile.Of(pkg.Files); err != nil {
		return nil, err
	}
	if s.open, err = record.OpenConflicts(pkg.Files); err != nil {
		return nil, err
	}
	if s.recorded = len(s.open); pkg.Draft {
		s.open = record.Unsettled(pkg.Files, s.open)
	}
	content, err := record.Content(pkg.Files)
	if err != nil {
		return nil, err
	}
	d.setContent(s, kustomization.Unlisted(content))
	found, err := record.Read(pkg.Files, s.kptfile, func() mutate.Applied {
		live, _ := s.live() // If that fails, the derivation says why.
		return live.Applied
	})
	// A clone has the record of its upstream, with another path and another lock.
	if found != nil && (found.Path == d.Owner.Path || found.Lock != "" && found.Lock == record.LockDigest(s.kptfile.Lock)) {
		s.record = *found
	}
	if s.record.Digest != "" && s.Seen == nil {
		s.Seen = &v1alpha1.SeenRevision{Digest: s.record.Digest, Edited: s.record.Edited, Reworked: true}
	}
	return s, err
}

func (d *derivation) setContent(s *stored, content krm.Files) {
	s.digest = d.digest(content, s.kptfile.Annotations[v1alpha1.ConflictsAnnotation] != "")
	// The digest that was last seen has the credentials. The content must not, or they would count as an edit.
	content, _ = kptfile.WithoutCredentials(content)
	s.content = content
	s.live = sync.OnceValues(func() (mutate.Result, error) {
		if s.untouched() && s.record.Applied != nil {
			return d.mutate(mutate.OnlyMarked(content))
		}
		return d.mutate(content)
	})
}

func (s *stored) commit() string { return cmp.Or(s.kptfile.Lock, &kptfile.Lock{}).Commit }

// untouched reports whether the content is what was last seen.
func (s *stored) untouched() bool { return s.Seen != nil && s.Seen.Digest == s.digest }

// unedited reports whether the package is known to hold nobody's edits.
func (s *stored) unedited() bool {
	return s.untouched() && !s.Seen.Edited && s.recorded == 0 && !s.keepsUpstreamsNamespace()
}

// onlyOurs reports whether a draft is known to hold nothing but what the published revision and the spec give.
func (s *stored) onlyOurs() bool {
	reviewed := s.kptfile.Annotations[v1alpha1.ConflictsAnnotation] != "" && s.recorded == 0 ||
		slices.ContainsFunc(s.open, func(c record.Conflict) bool { return c.OthersSettled })
	return s.untouched() && !s.Seen.Reworked && !reviewed
}

func (s *stored) isPending() bool { return record.IsPending(s.kptfile) }

func (s *stored) isUnwritten() bool { return s.Draft && record.IsUnwritten(s.kptfile) }

// digest covers every byte that a person may have changed, and whether the package has had conflicts.
// It overlooks the Kptfile's layout, which Porch changes, and in a folder line endings, which git does.
func (d *derivation) digest(content krm.Files, conflicted bool) string {
	content = content.Clone()
	for name, text := range content {
		if d.InFolder && !strings.ContainsRune(text, 0) {
			content[name] = strings.ReplaceAll(text, "\r\n", "\n")
		}
	}
	content[krm.KptfileName] = meaningAndComments(content[krm.KptfileName])
	return digestOf(strconv.FormatBool(conflicted), content)
}

func digestOf(heading string, files krm.Files) string {
	hash := sha256.New()
	fmt.Fprintln(hash, heading)
	for _, name := range files.Paths() {
		fmt.Fprintf(hash, "%q %d %s", name, len(files[name]), files[name])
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

// same reports whether two packages differ in no value, comment or file.
func same(a, b krm.Files) bool {
	if a[krm.KptfileName] != b[krm.KptfileName] {
		// The two sides of an upgrade need no closer look.
		first, firstErr := kptfile.Of(a)
		second, secondErr := kptfile.Of(b)
		if firstErr == nil && secondErr == nil && first.Lock != nil && second.Lock != nil && first.Lock.Commit != second.Lock.Commit {
			return false
		}
	}
	return maps.Equal(a, b) || len(merge.Differences(a, b)) == 0
}

func sameLock(a, b *kptfile.Lock) bool { return a == b || (a != nil && b != nil && a.Same(*b)) }
