package porch

import (
	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Mirror returns a revision as Porch shows it after a write of its files, which saves reading it back:
// its gates, conditions and package annotations follow the Kptfile.
func Mirror(revision *porchapi.PackageRevision, resourceVersion string, written *kptfile.Kptfile) *porchapi.PackageRevision {
	mirrored := revision.DeepCopy()
	mirrored.ResourceVersion = resourceVersion
	mirrored.Spec.ReadinessGates, mirrored.Status.Conditions = nil, nil
	for _, gate := range written.Gates {
		mirrored.Spec.ReadinessGates = append(mirrored.Spec.ReadinessGates, porchapi.ReadinessGate{ConditionType: gate})
	}
	for _, condition := range written.Conditions {
		mirrored.Status.Conditions = append(mirrored.Status.Conditions, porchapi.Condition(condition))
	}
	if mirrored.Spec.PackageMetadata == nil {
		mirrored.Spec.PackageMetadata = &porchapi.PackageMetadata{}
	}
	mirrored.Spec.PackageMetadata.Annotations = written.Annotations
	return mirrored
}
