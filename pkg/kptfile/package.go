package kptfile

import (
	"errors"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Change turns a Kptfile's text into another.
type Change = func(text string) (string, error)

// EditIn applies changes to the root Kptfile of files.
func EditIn(files krm.Files, changes ...Change) error {
	for _, change := range changes {
		text, err := change(files[krm.KptfileName])
		if err != nil {
			return krm.InFile(krm.KptfileName, err)
		}
		files[krm.KptfileName] = text
	}
	return nil
}

// Of reads the root Kptfile of a package that is within the limits.
func Of(files krm.Files) (*Kptfile, error) {
	if err := krm.CheckLimits(files); err != nil {
		return nil, err
	}
	text, found := files[krm.KptfileName]
	if !found {
		return nil, errors.New("the package has no Kptfile")
	}
	parsed, err := Parse(text)
	if err != nil {
		return nil, krm.InFile(krm.KptfileName, err)
	}
	return parsed, nil
}
