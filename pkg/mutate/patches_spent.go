package mutate

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// A patch that deletes, removes or renames is spent: it does not apply to its own result. The Kptfile of a package
// that is patched in place names these, so that the next run can tell them from a patch with a mistake.
const spentAnnotation = "config.porch.kpt.dev/spent-patches"

// unlessSpent returns the error of a patch or image, or nil if an earlier run left the package so. about identifies the failure.
func (m *mutation) unlessSpent(failure error, about ...string) error {
	key := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(about, "\x00"))))
	if m.rehearsing {
		m.spent = append(m.spent, key)
		return nil
	}
	if k, err := kptfile.Of(m.files); m.inPlace && err == nil && slices.Contains(strings.Fields(k.Annotations[spentAnnotation]), key) {
		return nil
	}
	return failure
}

func (m *mutation) noteSpent(keys []string) error {
	return m.editKptfile(func(text string) (string, error) {
		if len(keys) == 0 {
			return kptfile.RemoveAnnotation(text, spentAnnotation)
		}
		return kptfile.SetAnnotation(text, spentAnnotation, strings.Join(keys, " "))
	})
}
