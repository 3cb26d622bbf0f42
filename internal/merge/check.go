package merge

import (
	"fmt"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Check refuses a package that is too large, has no readable Kptfile, or holds broken YAML.
func Check(role string, files krm.Files) error {
	if err := checkKptfile(role, files); err != nil {
		return err
	}
	if _, err := krm.Resources(files); err != nil {
		return fmt.Errorf("the %s package: %w", role, err)
	}
	return nil
}

func checkKptfile(role string, files krm.Files) error {
	if err := krm.CheckLimits(files); err != nil {
		return fmt.Errorf("the %s package: %w", role, err)
	}
	text, found := files[krm.KptfileName]
	if !found {
		return fmt.Errorf("the %s package has no Kptfile", role)
	}
	if _, err := kptfile.Parse(text); err != nil {
		return fmt.Errorf("the %s package: %w", role, krm.InFile(krm.KptfileName, err))
	}
	if !document.IsOne(krm.KptfileName, text) {
		return fmt.Errorf("the %s package: the Kptfile must be one YAML document with plain, unique keys", role)
	}
	return nil
}
