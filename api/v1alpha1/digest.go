package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digest identifies what a spec asks for. It overlooks suspend and a set's pacing, which ask for nothing new.
func (spec PackageVariantSpec) Digest() string {
	sources := spec.Release.PinnedSources()
	spec.Suspend, spec.Release = false, nil
	if len(sources) > 0 {
		spec.Release = &ReleaseOrder{Sources: sources}
	}
	encoded, _ := json.Marshal(spec) // its types cannot fail to encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}

// FilesDigest is Digest without the fields that alter no file of a clean package.
func (spec PackageVariantSpec) FilesDigest() string {
	spec.AdoptionPolicy, spec.DeletionPolicy, spec.ApprovalPolicy = "", "", ""
	spec.ReadinessGates, spec.Upgrade, spec.Labels, spec.Annotations = nil, nil, nil, nil
	return spec.Digest()
}
