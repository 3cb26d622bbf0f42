package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	// maxRecordBytes bounds the annotation at half of what Kubernetes allows an object's annotations.
	maxRecordBytes = 128 << 10
	// maxSavedBytes bounds the local value that a record holds.
	maxSavedBytes = 32 << 10
	// digestLength is enough to tell two values of one field apart.
	digestLength = 24
	absentDigest = "absent"
)

// Conflict is an open conflict, as the Kptfile's annotation holds it.
type Conflict struct {
	// Text describes the conflict for people.
	Text string `json:"text"`
	// Local is the overwritten value in full, as one line of YAML, unless it is a Secret's or too long.
	Local string `json:"local,omitempty"`
	// File, Resource and Path locate the value. Digest identifies the local one, and Written the one that replaced it.
	// A record without them is cleared only by a person.
	File     string     `json:"file,omitempty"`
	Resource string     `json:"resource,omitempty"`
	Path     merge.Path `json:"path,omitempty"`
	Digest   string     `json:"digest,omitempty"`
	Written  string     `json:"written,omitempty"`
	// Manual is true for a conflict that upgrade.onConflict does not decide.
	Manual bool `json:"manual,omitempty"`
	// Base is the value that both sides changed, in the form of Local, and Added is true if there was none.
	Base  string `json:"base,omitempty"`
	Added bool   `json:"added,omitempty"`
	// OthersSettled is true if a person has settled conflicts that were recorded beside this one, which no file may show.
	OthersSettled bool `json:"othersSettled,omitempty"`
}

// NewConflict records a conflict of a merge.
func NewConflict(c merge.Conflict) Conflict {
	saved := func(value *yaml.Node) string {
		if value == nil || c.Secret || len(yamlnode.OneLine(value)) > maxSavedBytes {
			return ""
		}
		return yamlnode.OneLine(value)
	}
	r := Conflict{Text: c.Text, Local: saved(c.Local), Base: saved(c.Base), Manual: c.Rebase}
	if c.Local == nil {
		r.Digest = absentDigest
	}
	if c.Recheckable && c.Document.IsResource() {
		written, _ := c.Path.Lookup(c.Document.Root())
		r.File, r.Resource, r.Path, r.Digest, r.Written = c.File, c.Document.OriginID(), c.Path, digest(c.Local), digest(written)
		r.Added = c.Base == nil
	}
	return r
}

// SamePlace reports whether two conflicts are about one value.
func (r Conflict) SamePlace(other Conflict) bool {
	return r.Text == other.Text || r.Resource != "" && r.File == other.File && r.Resource == other.Resource && slices.Equal(r.Path, other.Path)
}

// FirstPartial returns the first record that, once written, would not hold its whole local value.
func FirstPartial(records []Conflict) (Conflict, bool) {
	size := 0
	for _, r := range records {
		// Escaping can double a value.
		if size += 2*len(r.Local+r.Base) + len(r.Text); (r.Local == "" && r.Digest != absentDigest) || size > maxRecordBytes/2 {
			return r, true
		}
	}
	return Conflict{}, false
}

// NeedsPerson reports whether the conflict stays open whatever upgrade.onConflict says.
// Format version 1 tells a hotfix's conflict only by its words.
func (r Conflict) NeedsPerson() bool { return r.Manual || strings.Contains(r.Text, ": published has ") }

func digest(value *yaml.Node) string {
	if value == nil {
		return absentDigest
	}
	sum := krm.DigestNode(value)
	return sum[max(0, len(sum)-digestLength):]
}

// OpenConflicts returns the conflicts that wait for a person: none once the gate is gone or met.
func OpenConflicts(files krm.Files) ([]Conflict, error) {
	text := files[krm.KptfileName]
	if !strings.Contains(text, v1alpha1.MergeConflictGate) {
		return nil, nil
	}
	parsed, err := kptfile.Parse(text)
	if err != nil {
		return nil, krm.InFile(krm.KptfileName, err)
	}
	if !slices.Contains(parsed.UnmetGates(), v1alpha1.MergeConflictGate) {
		return nil, nil
	}
	var records []Conflict
	if json.Unmarshal([]byte(parsed.Annotations[v1alpha1.ConflictsAnnotation]), &records) != nil || len(records) == 0 {
		// The gate still holds: a lost or damaged record is no review.
		message := parsed.Condition(v1alpha1.MergeConflictGate).Message
		return []Conflict{{Text: cmp.Or(message, "the gate "+v1alpha1.MergeConflictGate+" is set, but its conflicts are not recorded")}}, nil
	}
	return records, nil
}

// WriteConflicts gives a package's content its open conflicts, and the gate that holds it for them.
func WriteConflicts(files krm.Files, records []Conflict) error {
	const gate = v1alpha1.MergeConflictGate
	if len(records) == 0 {
		return nil
	}
	annotation, err := encodeRecords(records)
	if err != nil {
		return err
	}
	condition := kptfile.Condition{
		Type: gate, Status: "False", Reason: v1alpha1.ReasonMergeConflict,
		Message: "Settle these conflicts with pkgvar resolve:\n" + escape.Summarize(Texts(records), "\n"),
	}
	return kptfile.EditIn(files,
		func(text string) (string, error) { return kptfile.AddGate(text, gate) },
		func(text string) (string, error) { return kptfile.SetCondition(text, condition) },
		func(text string) (string, error) {
			return kptfile.SetAnnotation(text, v1alpha1.ConflictsAnnotation, annotation)
		})
}

// KeepConflicts leaves a stored package only these of its conflicts. With the last one go the gate and the annotation.
func KeepConflicts(files krm.Files, remaining []Conflict) error {
	if len(remaining) == 0 {
		return kptfile.EditIn(files, withoutAnnotation(v1alpha1.ConflictsAnnotation), withoutGate(v1alpha1.MergeConflictGate))
	}
	remaining = slices.Clone(remaining)
	for i := range remaining {
		remaining[i].OthersSettled = true
	}
	return WriteConflicts(files, remaining)
}

// encodeRecords writes a JSON array with a record to a line. Those past the limit become one
// record that only a person can clear.
func encodeRecords(records []Conflict) (string, error) {
	var lines []string
	size := 0
	for i, r := range records {
		line, err := json.Marshal(r)
		if err != nil {
			return "", err
		}
		if size+len(line) > maxRecordBytes/2 && r.Local != "" {
			// Naming every conflict matters more than holding every value.
			r.Local, r.Base = "", ""
			if line, err = json.Marshal(r); err != nil {
				return "", err
			}
		}
		if size += len(line); size > maxRecordBytes {
			lines = append(lines, fmt.Sprintf(`{"text":"%d more conflicts are not recorded; compare with the previous revision"}`, len(records)-i))
			break
		}
		lines = append(lines, string(line))
	}
	return "[" + strings.Join(lines, ",\n") + "]", nil
}

// Texts describes records, each on a line that is safe to print.
func Texts(records []Conflict) []string {
	var all []string
	for _, r := range records {
		all = append(all, escape.Line(r.Text))
	}
	return all
}

// Overwritten records an edit that the pipeline overwrites. The change leads from the edited package to the rendered one.
func Overwritten(text string, change merge.Difference, secret bool) Conflict {
	// A position in a list does not find the value again.
	value, _ := change.Path.Lookup(change.Document.Root())
	r := NewConflict(merge.Conflict{
		Text: text, File: change.File, Document: change.Document, Path: change.Path, Local: change.Before,
		Secret: secret, Recheckable: value != nil && value == change.Before,
	})
	r.Written, r.Added = digest(change.After), false
	return r
}
