// Package record reads, writes and strips all that pkgvar notes in a package: which variant wrote it and
// what that applied, its open conflicts, and the marks of one revision. What is left is the package's content.
package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const (
	// filePrefix starts the names of the record's files. None ends like a file that a delivery agent would apply.
	filePrefix  = ".pkgvar."
	appliedFile = filePrefix + "applied"
	// A file of Record.Sources is stored between these.
	sourcePrefix, sourceSuffix = filePrefix + "source.", ".txt"
	// maxInlineBytes bounds the annotation, which Porch repeats in every list of revisions.
	maxInlineBytes = 8 << 10
	maxNameBytes   = 255
)

// Owner says whose a package is. In a folder it does what owner references do on a cluster.
type Owner struct {
	// Variant and Set are each "namespace/name".
	Variant string `json:"variant"`
	Set     string `json:"set,omitempty"`
	// Path is the package's, and starts with its repository. It tells the package from a copy or a clone of it.
	Path string `json:"path"`
	// DeclaredIn are the packages in which a recursive build found the variant, its set or its target.
	DeclaredIn []string `json:"declaredIn,omitempty"`
	// Orphan remembers the deletion policy of a package in a folder, for when the variant is gone.
	Orphan bool `json:"orphan,omitempty"`
	// AwaitsCommit has the lock go back to a real commit once the upstream's files are committed.
	AwaitsCommit bool `json:"awaitsCommit,omitempty"`
}

// OwnerOf returns the owner of a variant's package on a cluster.
func OwnerOf(variant *v1alpha1.PackageVariant) Owner {
	owner := Owner{Variant: variant.Namespace + "/" + variant.Name, Path: variant.Spec.Downstream.Repo + "/" + variant.Spec.Downstream.Package}
	if set := v1alpha2.ControllingSet(variant); set != nil {
		owner.Set = variant.Namespace + "/" + set.Name
	}
	return owner
}

// Record is what the variant last applied to a package. With the lock it gives the clean package again.
// A hand edit changes none of it, apart from Sources.
type Record struct {
	Owner
	// Package is the name that the clone was given, and Lock a digest of the lock's commit.
	Package string `json:"package,omitempty"`
	Lock    string `json:"lock,omitempty"`
	// Applied is nil for a package that was built before there were records.
	Applied *mutate.Applied `json:"-"`
	// Upgrade is the policy that it was merged under, unless that was the default.
	Upgrade v1alpha1.Upgrade `json:"upgrade,omitzero"`
	// Plain is true if edits could not be told from what functions wrote, and were merged with it.
	Plain bool `json:"plain,omitempty"`
	// Found is a digest of spec.upstream for as long as the package is left on the base that it was found with.
	Found string `json:"found,omitempty"`
	// Overwritten are the places at which the pipeline overwrites a patch or image, so that a later run knows with no render.
	Overwritten []string `json:"overwritten,omitempty"`
	// Sources are edited files as they were before the render, where the render's result does not tell.
	Sources krm.Files `json:"-"`

	// On a cluster, Upstream names the revision that was taken and UpstreamDigest identifies its files.
	// ClonedFrom is the path in git that Porch's own lock stands for.
	Upstream       string `json:"upstream,omitempty"`
	ClonedFrom     string `json:"clonedFrom,omitempty"`
	UpstreamDigest string `json:"upstreamDigest,omitempty"`

	// Digest, in a folder, is that of the clean package. With Edited it is that of the package as it was left.
	Digest string `json:"digest,omitempty"`
	Edited bool   `json:"edited,omitempty"`
	// Unrendered is true if the package was written with --no-render.
	Unrendered bool `json:"unrendered,omitempty"`
	// Previous is the archive of the package before a change that is not settled. Saved are
	// those in which a person's work was overwritten, and those that Previous needs.
	Previous string   `json:"previous,omitempty"`
	Saved    []string `json:"saved,omitempty"`

	// Format2 stays for as long as Applied is nil.
	Format2 Format2 `json:"format2,omitzero"`
}

// LockDigest is Record.Lock for a package with this lock, which may be nil.
func LockDigest(lock *kptfile.Lock) string {
	if lock == nil {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(lock.Commit)))
}

// annotation is the stored form. Applied is in base64, so that a function which replaces text in every resource leaves it alone.
type annotation struct {
	Record
	Applied []byte `json:"applied,omitempty"`
}

// Of returns the record among a Kptfile's annotations, without Applied and Sources, or nil if there is none.
func Of(annotations map[string]string) (*Record, error) {
	r, _, err := decode(annotations)
	return r, err
}

func decode(annotations map[string]string) (_ *Record, applied []byte, _ error) {
	text, found := annotations[v1alpha1.RecordAnnotation]
	if !found {
		return ofFormat2(annotations), nil, nil
	}
	var stored annotation
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, nil, damaged(err)
	}
	return &stored.Record, stored.Applied, nil
}

func damaged(cause error) error {
	return fmt.Errorf("%s: the annotation %s is damaged (%w); restore it from git", krm.KptfileName, v1alpha1.RecordAnnotation, cause)
}

// Read returns a package's whole record, or nil if it has none. The values of Secrets in it are
// taken from the package, or else from what the variant applies now.
func Read(files krm.Files, parsed *kptfile.Kptfile, now func() mutate.Applied) (*Record, error) {
	r, applied, err := decode(parsed.Annotations)
	if r == nil {
		return nil, err
	}
	if applied == nil {
		applied = []byte(files[appliedFile])
	}
	known := secretsIn(files, func() []mutate.Templated { return now().Resources })
	if len(applied) > 0 {
		if err := json.Unmarshal(applied, &r.Applied); err != nil || r.Applied == nil {
			return nil, damaged(fmt.Errorf("what it says was applied is no JSON object"))
		}
		for i, resource := range r.Applied.Resources {
			r.Applied.Resources[i].YAML = known.fillIn(resource.YAML)
		}
		fillInPatches(r.Applied.Overlay.Patches, files, now)
	}
	r.Sources = krm.Files{}
	for name, text := range files {
		if escaped, isSource := strings.CutPrefix(name, sourcePrefix); isSource {
			if source, err := url.PathUnescape(strings.TrimSuffix(escaped, sourceSuffix)); err == nil {
				r.Sources[source] = known.fillIn(text)
			}
		}
	}
	return r, nil
}

// WriteTo returns files with this record in place of any other.
func (r *Record) WriteTo(files krm.Files) (krm.Files, error) {
	files, stored := withoutFiles(files), annotation{Record: *r}
	if r.Applied != nil {
		applied := *r.Applied
		applied.Resources = nil
		for _, resource := range r.Applied.Resources {
			applied.Resources = append(applied.Resources, mutate.Templated{Entry: resource.Entry, YAML: withoutSecrets(resource.YAML)})
		}
		applied.Overlay.Patches = nil
		for _, patch := range r.Applied.Overlay.Patches {
			applied.Overlay.Patches = append(applied.Overlay.Patches, patch.EditSecrets(hide))
		}
		if stored.Applied = encode(applied); len(stored.Applied) > maxInlineBytes {
			files[appliedFile], stored.Applied = string(stored.Applied)+"\n", nil
		}
	}
	for source, text := range r.Sources {
		if name := sourcePrefix + url.PathEscape(source) + sourceSuffix; len(name) <= maxNameBytes {
			files[name] = withoutSecrets(text)
		}
	}
	return files, kptfile.EditIn(files, withoutAnnotation(builtAnnotation), func(text string) (string, error) {
		return kptfile.SetAnnotation(text, v1alpha1.RecordAnnotation, string(encode(stored)))
	})
}

func encode[T annotation | mutate.Applied](value T) []byte {
	text, _ := json.Marshal(value) // these types cannot fail to encode
	return text
}

// SameApplied reports whether two variants make the same changes.
func SameApplied(a, b mutate.Applied) bool { return bytes.Equal(encode(a), encode(b)) }

// Hidden returns files as a diff for people shows them: without their record, unless the Kptfile cannot be read.
func Hidden(files krm.Files) krm.Files {
	if stripped, err := Strip(files); err == nil {
		return stripped
	}
	return files
}

// Strip returns files without their record.
func Strip(files krm.Files) (krm.Files, error) {
	files = withoutFiles(files)
	if _, found := files[krm.KptfileName]; !found {
		return files, nil
	}
	return files, kptfile.EditIn(files, withoutAnnotation(v1alpha1.RecordAnnotation), withoutAnnotation(builtAnnotation))
}

// HasFiles reports whether some of a package's record is outside its Kptfile.
func HasFiles(files krm.Files) bool { return len(withoutFiles(files)) < len(files) }

func withoutFiles(files krm.Files) krm.Files {
	kept := make(krm.Files, len(files))
	for name, text := range files {
		if name != appliedFile && !strings.HasPrefix(name, sourcePrefix) && !isImportFile(name) {
			kept[name] = text
		}
	}
	return kept
}
