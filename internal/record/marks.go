package record

import (
	"path"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The marks in a Kptfile that describe one revision, and never pass to another.
var (
	// Markers are the annotations that say where a revision came from.
	Markers  = []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation, v1alpha1.MergedAnnotation, v1alpha1.RollbackAnnotation}
	ownGates = []string{v1alpha1.PendingGate, v1alpha1.MergeConflictGate}
)

// Content returns a package without its record, its markers, the variant's gates, its conflicts and the last render's status.
func Content(files krm.Files) (krm.Files, error) {
	files, err := Strip(files)
	if err != nil || len(files) == 0 {
		return files, err
	}
	changes := []kptfile.Change{withoutDeclaredGates, withoutAnnotation(v1alpha1.ConflictsAnnotation)}
	for _, key := range Markers {
		changes = append(changes, withoutAnnotation(key))
	}
	for _, gate := range ownGates {
		changes = append(changes, withoutGate(gate))
	}
	if err := kptfile.EditIn(files, changes...); err != nil {
		return nil, err
	}
	for name, text := range files {
		if path.Base(name) == krm.KptfileName && (strings.Contains(text, porchapi.RenderedCondition) || strings.Contains(text, "renderStatus")) {
			if files[name], err = withoutRenderStatus(text); err != nil {
				return nil, krm.InFile(name, err)
			}
		}
	}
	return files, nil
}

// OutlastsClone reports whether Porch's clone of a package would have bookkeeping of the original's. A create replaces only annotations.
func OutlastsClone(files krm.Files) bool {
	parsed, err := kptfile.Of(files)
	return err != nil || HasFiles(files) || parsed.Annotations[builtAnnotation] != "" || len(DeclaredGates(parsed)) > 0 ||
		slices.ContainsFunc(ownGates, func(gate string) bool {
			return slices.Contains(parsed.Gates, gate) || parsed.Condition(gate).Type != ""
		})
}

// Marked returns files with the Markers that are among a revision's Kptfile annotations.
func Marked(files krm.Files, annotations map[string]string) (krm.Files, error) {
	var changes []kptfile.Change
	for _, key := range Markers {
		if value := annotations[key]; value != "" {
			changes = append(changes, func(text string) (string, error) { return kptfile.SetAnnotation(text, key, value) })
		}
	}
	marked := files.Clone()
	return marked, kptfile.EditIn(marked, changes...)
}

// Gated returns files with the gate that only the variant's write removes.
// The condition beside it says why, and tells the draft from one that has never been written.
func Gated(files krm.Files, reason, message string) (krm.Files, error) {
	gated := files.Clone()
	condition := kptfile.Condition{Type: v1alpha1.PendingGate, Status: "False", Reason: reason, Message: message}
	return gated, kptfile.EditIn(gated, kptfile.Readiness{AddGates: []string{v1alpha1.PendingGate}, SetConditions: []kptfile.Condition{condition}}.Apply)
}

// IsPending reports whether a Kptfile has the gate that only the variant's write removes.
func IsPending(parsed *kptfile.Kptfile) bool {
	return slices.Contains(parsed.Gates, v1alpha1.PendingGate)
}

// IsUnwritten reports whether a draft's Kptfile is still as Porch created it. A draft that was
// complete before it was gated has a condition beside the gate.
func IsUnwritten(parsed *kptfile.Kptfile) bool {
	return IsPending(parsed) && parsed.Condition(v1alpha1.PendingGate).Type == ""
}

// DeclaredGates returns the gates that a package has only because a spec declared them.
func DeclaredGates(parsed *kptfile.Kptfile) []string {
	return strings.Fields(parsed.Annotations[v1alpha1.GatesAnnotation])
}

// ifNamed spares the parse of a Kptfile that lacks a word.
func ifNamed(word string, change kptfile.Change) kptfile.Change {
	return func(text string) (string, error) {
		if !strings.Contains(text, word) {
			return text, nil
		}
		return change(text)
	}
}

func withoutAnnotation(key string) kptfile.Change {
	return ifNamed(key, func(text string) (string, error) { return kptfile.RemoveAnnotation(text, key) })
}

func withoutGate(gate string) kptfile.Change {
	return ifNamed(gate, kptfile.Readiness{RemoveGates: []string{gate}, RemoveConditions: []string{gate}}.Apply)
}

var withoutDeclaredGates = ifNamed(v1alpha1.GatesAnnotation, func(text string) (string, error) {
	parsed, err := kptfile.Parse(text)
	if err != nil {
		return "", err
	}
	declared := DeclaredGates(parsed)
	if text, err = (kptfile.Readiness{RemoveGates: declared, RemoveConditions: declared}).Apply(text); err != nil {
		return "", err
	}
	return kptfile.RemoveAnnotation(text, v1alpha1.GatesAnnotation)
})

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

// HasPlaceholders reports whether files have a record's stand-in for the value of a Secret.
func HasPlaceholders(files krm.Files) bool {
	return slices.ContainsFunc(files.Paths(), func(name string) bool { return strings.Contains(files[name], placeholderPrefix) })
}
