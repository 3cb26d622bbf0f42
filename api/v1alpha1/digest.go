package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digest identifies what a spec asks for. It overlooks suspend, which pauses a variant and asks for nothing new.
func (spec PackageVariantSpec) Digest() string {
	spec.Suspend = false
	encoded, _ := json.Marshal(spec) // its types cannot fail to encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}
