package mutate

import (
	"fmt"
	"path"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// editPipeline replaces the variant's functions in the Kptfile.
func (m *mutation) editPipeline() error {
	var wanted v1alpha1.Pipeline
	if m.variant.Spec.Pipeline != nil {
		wanted = *m.variant.Spec.Pipeline
	}
	if err := m.checkConfigPaths("mutators", wanted.Mutators); err != nil {
		return err
	}
	if err := m.checkConfigPaths("validators", wanted.Validators); err != nil {
		return err
	}
	before := m.files[krm.KptfileName]
	err := m.editKptfile(func(text string) (string, error) {
		return kptfile.SetPipeline(text, m.variant.Name, m.variant.Spec.Pipeline)
	})
	switch {
	case err != nil || m.files[krm.KptfileName] == before:
	case len(wanted.Mutators)+len(wanted.Validators) == 0:
		m.note(krm.KptfileName, "removed the variant's functions")
	default:
		m.note(krm.KptfileName, "set the variant's functions (mutators: %d, validators: %d)", len(wanted.Mutators), len(wanted.Validators))
	}
	return err
}

func (m *mutation) checkConfigPaths(list string, functions []v1alpha1.Function) error {
	for i, function := range functions {
		if function.ConfigPath != "" && !m.has(path.Clean(function.ConfigPath)) {
			return fmt.Errorf("spec.pipeline.%s[%d].configPath: the package has no file %q", list, i, function.ConfigPath)
		}
	}
	return nil
}
