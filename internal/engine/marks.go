package engine

import (
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Marked returns files with the markers that are among a revision's Kptfile annotations.
func Marked(files krm.Files, annotations map[string]string) (krm.Files, error) {
	marked := files.Clone()
	for _, key := range []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation, v1alpha1.MergedAnnotation} {
		if value := annotations[key]; value != "" {
			if err := kptfile.EditIn(marked, func(text string) (string, error) { return kptfile.SetAnnotation(text, key, value) }); err != nil {
				return nil, err
			}
		}
	}
	return marked, nil
}

// Gated returns files with the gate that only the variant's write removes.
// The condition beside it says why, and tells the draft from one that has never been written.
func Gated(files krm.Files, reason, message string) (krm.Files, error) {
	gated := files.Clone()
	condition := kptfile.Condition{Type: v1alpha1.PendingGate, Status: "False", Reason: reason, Message: message}
	return gated, kptfile.EditIn(gated,
		func(text string) (string, error) { return kptfile.AddGate(text, v1alpha1.PendingGate) },
		func(text string) (string, error) { return kptfile.SetCondition(text, condition) })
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
