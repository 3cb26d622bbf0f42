package mutate

import (
	"cmp"
	"fmt"
	"path"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// editPipeline replaces the variant's functions in the Kptfile.
func (m *mutation) editPipeline() error {
	wanted := cmp.Or(m.applied.Pipeline, &v1alpha1.Pipeline{})
	before := m.files[krm.KptfileName]
	err := m.editKptfile(func(text string) (string, error) {
		return kptfile.SetPipeline(text, m.applied.Variant, wanted)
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

func (m *mutation) checkConfigPaths() error {
	wanted := cmp.Or(m.applied.Pipeline, &v1alpha1.Pipeline{})
	return cmp.Or(m.checkConfigPathsOf("mutators", wanted.Mutators), m.checkConfigPathsOf("validators", wanted.Validators))
}

func (m *mutation) checkConfigPathsOf(list string, functions []v1alpha1.Function) error {
	for i, function := range functions {
		if function.ConfigPath != "" && !m.has(path.Clean(function.ConfigPath)) {
			return fmt.Errorf("spec.pipeline.%s[%d].configPath: the package has no file %q", list, i, function.ConfigPath)
		}
	}
	return nil
}
