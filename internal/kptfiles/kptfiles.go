// Package kptfiles applies pkg/kptfile's edits to the Kptfile of a whole package.
package kptfiles

import (
	"errors"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Change turns a Kptfile's text into another.
type Change = func(text string) (string, error)

// Edit applies changes to the root Kptfile of files.
func Edit(files krm.Files, changes ...Change) error {
	for _, change := range changes {
		text, err := change(files[krm.KptfileName])
		if err != nil {
			return krm.InFile(krm.KptfileName, err)
		}
		files[krm.KptfileName] = text
	}
	return nil
}

// Parse reads the root Kptfile of a package that is within the limits.
func Parse(files krm.Files) (*kptfile.Kptfile, error) {
	if err := krm.CheckLimits(files); err != nil {
		return nil, err
	}
	text, found := files[krm.KptfileName]
	if !found {
		return nil, errors.New("the package has no Kptfile")
	}
	parsed, err := kptfile.Parse(text)
	if err != nil {
		return nil, krm.InFile(krm.KptfileName, err)
	}
	return parsed, nil
}
