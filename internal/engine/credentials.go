package engine

import (
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

const credentialsRemoved = "took the credentials out of the upstream's address"

// hasCredentials is false for nil.
func (p *Package) hasCredentials() (has bool) {
	if p != nil {
		_, has = kptfile.WithoutCredentials(p.Files)
	}
	return has
}
