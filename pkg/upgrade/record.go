package upgrade

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	// maxRecordBytes bounds the annotation at half of what Kubernetes allows an object's annotations.
	maxRecordBytes = 128 << 10
	// maxSavedBytes bounds a local value that is saved because a message cuts it short.
	maxSavedBytes = 4 << 10
	// digestLength is enough to tell two values of one field apart.
	digestLength = 24
	absentDigest = "absent"
)

// record is an open conflict, as the Kptfile's annotation holds it.
type record struct {
	// Text describes the conflict for people.
	Text string `json:"text"`
	// Local is the overwritten value in full, where Text cuts it short.
	Local string `json:"local,omitempty"`
	// File, Resource and Path locate the value and Digest identifies the local one.
	// A record without them is cleared only by a person.
	File     string     `json:"file,omitempty"`
	Resource string     `json:"resource,omitempty"`
	Path     merge.Path `json:"path,omitempty"`
	Digest   string     `json:"digest,omitempty"`
}

func newRecord(c merge.Conflict, described Conflict) record {
	r := record{Text: described.String()}
	if !strings.HasSuffix(r.Text, described.Local) && len(described.Local) <= maxSavedBytes {
		r.Local = described.Local
	}
	if c.Recheckable && c.Document.IsResource() {
		r.File, r.Resource, r.Path, r.Digest = c.File, c.Document.OriginID(), c.Path, digest(c.Local)
	}
	return r
}

func digest(value *yaml.Node) string {
	if value == nil {
		return absentDigest
	}
	sum := krm.DigestNode(value)
	return sum[max(0, len(sum)-digestLength):]
}

// openRecords returns the conflicts that wait for a person: none once the gate is gone or met.
func openRecords(files krm.Files) ([]record, error) {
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
	var records []record
	if json.Unmarshal([]byte(parsed.Annotations[v1alpha1.ConflictsAnnotation]), &records) != nil || len(records) == 0 {
		// The gate still holds: a lost or damaged record is no review.
		message := parsed.Condition(v1alpha1.MergeConflictGate).Message
		return []record{{Text: cmp.Or(message, "the gate "+v1alpha1.MergeConflictGate+" is set, but its conflicts are not recorded")}}, nil
	}
	return records, nil
}

// writeRecords makes records the package's open conflicts. With none, it removes every trace.
func writeRecords(files krm.Files, records []record) error {
	const gate = v1alpha1.MergeConflictGate
	if len(records) == 0 {
		if !strings.Contains(files[krm.KptfileName], gate) {
			return nil
		}
		return editKptfile(files,
			func(text string) (string, error) { return kptfile.RemoveGate(text, gate) },
			func(text string) (string, error) { return kptfile.RemoveCondition(text, gate) },
			func(text string) (string, error) { return kptfile.RemoveAnnotation(text, v1alpha1.ConflictsAnnotation) })
	}
	annotation, err := encodeRecords(records)
	if err != nil {
		return err
	}
	condition := kptfile.Condition{
		Type: gate, Status: "False", Reason: v1alpha1.ReasonMergeConflict,
		Message: "Review these conflicts, then set this condition to True or remove its gate:\n" + summarize(texts(records), "\n"),
	}
	return editKptfile(files,
		func(text string) (string, error) { return kptfile.AddGate(text, gate) },
		func(text string) (string, error) { return kptfile.SetCondition(text, condition) },
		func(text string) (string, error) {
			return kptfile.SetAnnotation(text, v1alpha1.ConflictsAnnotation, annotation)
		})
}

// encodeRecords writes a JSON array with a record to a line. Those past the limit become one
// record that only a person can clear.
func encodeRecords(records []record) (string, error) {
	var lines []string
	size := 0
	for i, r := range records {
		line, err := json.Marshal(r)
		if err != nil {
			return "", err
		}
		if size += len(line); size > maxRecordBytes {
			lines = append(lines, fmt.Sprintf(`{"text":"%d more conflicts are not recorded; compare with the previous revision"}`, len(records)-i))
			break
		}
		lines = append(lines, string(line))
	}
	return "[" + strings.Join(lines, ",\n") + "]", nil
}

func texts(records []record) []string {
	var all []string
	for _, r := range records {
		all = append(all, r.Text)
	}
	return all
}
