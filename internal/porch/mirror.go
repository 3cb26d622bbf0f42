package porch

import (
	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Mirror returns a revision as Porch shows it after a write of its files, which saves reading it back:
// its gates, conditions and package annotations follow the Kptfile. On v1alpha2 the gates and the version stay the object's own.
func Mirror(revision *porchapi.PackageRevision, resourceVersion string, written *kptfile.Kptfile) *porchapi.PackageRevision {
	mirrored := revision.DeepCopy()
	if revision.Status.Async == nil {
		mirrored.ResourceVersion, mirrored.Spec.ReadinessGates = resourceVersion, nil
		for _, gate := range written.Gates {
			mirrored.Spec.ReadinessGates = append(mirrored.Spec.ReadinessGates, porchapi.ReadinessGate{ConditionType: gate})
		}
	}
	mirrored.Status.Conditions = nil
	for _, condition := range written.Conditions {
		mirrored.Status.Conditions = append(mirrored.Status.Conditions, porchapi.Condition(condition))
	}
	if mirrored.Spec.PackageMetadata == nil {
		mirrored.Spec.PackageMetadata = &porchapi.PackageMetadata{}
	}
	mirrored.Spec.PackageMetadata.Annotations = written.Annotations
	return mirrored
}
