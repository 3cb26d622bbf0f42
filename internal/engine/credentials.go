package engine

import (
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const credentialsRemoved = "took the credentials out of the upstream's address"

// withoutCredentials returns files without the credentials that Porch or an earlier release wrote into their lock, and whether they had any.
func withoutCredentials(files krm.Files) (krm.Files, bool) {
	text, err := kptfile.RemoveCredentials(files[krm.KptfileName])
	if err != nil || text == files[krm.KptfileName] {
		return files, false // Whoever parses a broken Kptfile reports it.
	}
	files = files.Clone()
	files[krm.KptfileName] = text
	return files, true
}

// hasCredentials is false for nil.
func (p *Package) hasCredentials() (has bool) {
	if p != nil {
		_, has = withoutCredentials(p.Files)
	}
	return has
}
