package fleet

import (
	"context"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/engine"
)

// ForEdits returns options with which Build and Preview change nothing, and report each package's edits.
func (o Options) ForEdits() Options {
	o.edits, o.Prune, o.Diff, o.Notify = true, false, false, nil
	return o
}

// ForPatches is ForEdits, with the patches that declare the edits.
func (o Options) ForPatches() Options {
	o.patches = true
	return o.ForEdits()
}

func (r *runner) findEdits(ctx context.Context, j *job, t *target, result *Result) error {
	if result.Action = Unchanged; t.current == nil {
		result.Action = Created
		return nil
	}
	request, _, err := r.request(ctx, j, t)
	if err != nil {
		return err
	}
	if !r.patches {
		result.Edits, err = engine.Edits(request)
		return err
	}
	declared, err := engine.Declare(request)
	result.Edits, result.Fragments, result.Undeclared = declared.Edits, declared.Fragments, declared.Left
	return err
}

// resumed returns the variants as if none was suspended. Looking at a package does not change it.
func resumed(variants []*manifests.Variant) []*manifests.Variant {
	for _, variant := range variants {
		if variant.Spec.Suspend = false; variant.Set != nil {
			variant.Set.Spec.Suspend = false
		}
	}
	return variants
}
