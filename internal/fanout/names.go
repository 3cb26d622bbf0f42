package fanout

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

const (
	maxNameLength = 63
	suffixLength  = 8
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// namer names new children. Existing ones keep their names.
type namer struct {
	set   *v1alpha2.PackageVariantSet
	taken map[string]bool
	other func(name string) *v1alpha1.PackageVariant
}

func newNamer(set *v1alpha2.PackageVariantSet, observed Observed) *namer {
	n := &namer{set: set, taken: make(map[string]bool, len(observed.Children)), other: observed.Other}
	for _, existing := range observed.Children {
		n.taken[existing.Name] = true
	}
	return n
}

// assign returns the name that Porch's own controller would choose or, when that one
// is taken, the name with a suffix that depends only on the destination.
func (n *namer) assign(downstream v1alpha1.Downstream) (string, error) {
	id := n.set.Name + "-" + downstream.Repo + "-" + downstream.Package
	plain := id
	if len(id) > maxNameLength {
		sum := sha1.Sum([]byte(id))
		plain = withSuffix(id, hex.EncodeToString(sum[:]))
	}
	candidates := []string{validName(plain), validName(withSuffix(id, digest(n.set.Name, downstream.Repo, downstream.Package)))}
	for _, name := range candidates {
		if n.taken[name] {
			continue
		}
		var other *v1alpha1.PackageVariant
		if n.other != nil {
			other = n.other(name)
		}
		if other == nil {
			n.taken[name] = true
			return name, nil
		}
		if other.Spec.Downstream != nil && *other.Spec.Downstream == downstream {
			return "", fmt.Errorf("PackageVariant %s already writes this package and is not a child of the set: "+
				"if it has no other owner, the label %s=%s hands it over", name, v1alpha2.SetLabel, n.set.UID)
		}
	}
	return "", fmt.Errorf("the names %s and %s are both taken by other PackageVariants", candidates[0], candidates[1])
}

func withSuffix(id, hash string) string {
	return id[:min(len(id), maxNameLength-suffixLength-1)] + "-" + hash[:suffixLength]
}

// validName mends what no object may be called, such as a name with a nested package's slashes.
func validName(name string) string {
	if len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
}

// digestOf identifies a part of a spec.
func digestOf(value any) string {
	encoded, _ := json.Marshal(value) // the API's types cannot fail to encode
	return digest(string(encoded))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
