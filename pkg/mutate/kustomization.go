package mutate

import (
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
)

// These steps come last, because they change files without going through the editor.

// keepKustomization gives the package the kustomization that spec.kustomizationPolicy asks for, and no other of the variant's.
func (m *mutation) keepKustomization() error {
	if !m.applied.Kustomization {
		files, changes := kustomization.Withdraw(m.files, m.applied.Variant)
		m.files, m.changes = files, append(m.changes, changes...)
	}
	return m.requireKustomization()
}

func (m *mutation) requireKustomization() error {
	if !m.applied.Kustomization {
		return nil
	}
	files, changes, err := kustomization.Generate(m.files, m.applied.Variant)
	m.files, m.changes = files, append(m.changes, changes...)
	return err
}

func (m *mutation) list() error {
	files, changes, err := kustomization.Listed(m.files, m.files)
	m.files, m.changes = files, append(m.changes, changes...)
	return err
}

func (m *mutation) unlist() error {
	m.files = kustomization.Unlisted(m.files)
	return nil
}
