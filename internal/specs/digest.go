// Package specs tells one spec of a variant from another, for the controllers and the CLI alike.
package specs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Digest identifies what a spec asks for. It overlooks suspend, which pauses a variant and asks for nothing new.
func Digest(spec v1alpha1.PackageVariantSpec) string {
	spec.Suspend = false
	encoded, _ := json.Marshal(spec) // its types cannot fail to encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}
