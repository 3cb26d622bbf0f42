package upgrade

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// match brings the three packages into the same form, so that what Porch's clone and the variant
// did to Local is no difference between them, and matches their contents.
func (r Request) match(options merge.Options) (*merge.Set, error) {
	// The variant's functions are taken out of all three and put back after the merge. Its templated
	// resources stay in Local alone, as additions.
	forLocal := *r.Variant
	forLocal.Spec.Pipeline = nil
	forUpstream := forLocal
	forUpstream.Spec.Resources = nil

	localPath := contextValue(r.Local, kpt.ContextPathKey)
	regenerated := localPath != "" && localPath != contextValue(r.Base, kpt.ContextPathKey)
	base, baseErr := r.prepare(r.Base, &forUpstream, regenerated)
	upstream, upstreamErr := r.prepare(r.Upstream, &forUpstream, regenerated)
	local, localErr := r.prepare(r.Local, &forLocal, false)
	if err := cmp.Or(localErr, upstreamErr, baseErr); err != nil {
		return nil, err
	}
	set := merge.Match(base, upstream, local, options)
	for _, resource := range set.Resources {
		r.align(resource)
	}
	return set, nil
}

func (r Request) prepare(stored krm.Files, variant *v1alpha1.PackageVariant, regenerate bool) (krm.Files, error) {
	files := stored.Clone()
	if err := kptfile.EditIn(files, func(text string) (string, error) { return kptfile.SetPipeline(text, variant.Name, nil) }); err != nil {
		return nil, err
	}
	// Each step may fail for a package that the spec was not written for, and is then left out.
	// If the fault matters, the mutation of the merged package reports it.
	if deployed := files.Clone(); regenerate && regenerateContext(deployed, contextValue(r.Local, kpt.ContextNameKey)) == nil {
		if restored, _, err := mutate.RestoreContext(deployed, stored); err == nil {
			files = restored
		}
	}
	mutated, err := mutate.Apply(files, variant, r.Sources)
	if _, unread := errors.AsType[sourceError](err); unread || errors.Is(err, mutate.ErrMissingSource) {
		return nil, err
	}
	if err == nil {
		files = mutated.WithBookkeeping
	}
	return files, nil
}

// contextValue returns a key of the root package's context.
func contextValue(files krm.Files, key string) string {
	for _, name := range files.Paths() {
		if !strings.Contains(files[name], kpt.ContextName) || kpt.Scope(files, name) != "." {
			continue
		}
		file, ok := document.Parse(name, files[name])
		for i := 0; ok && i < len(file.Documents); i++ {
			if file.Documents[i].IsContext() {
				return yamlnode.Text(file.Documents[i].Root(), "data", key)
			}
		}
	}
	return ""
}
