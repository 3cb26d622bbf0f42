package upgrade

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/upgrade/internal/document"
	"github.com/pkgvar/pkgvar/pkg/upgrade/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/upgrade/internal/tree"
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

	localPath := contextValue(r.Local, contextPathKey)
	regenerated := localPath != "" && localPath != contextValue(r.Base, contextPathKey)
	var sides [3]krm.Files
	for i, side := range []struct {
		role       string
		files      krm.Files
		variant    *v1alpha1.PackageVariant
		regenerate bool
	}{
		{"base", r.Base, &forUpstream, regenerated},
		{"upstream", r.Upstream, &forUpstream, regenerated},
		{"local", r.Local, &forLocal, false},
	} {
		var err error
		if sides[i], err = r.prepare(side.files, side.variant, side.regenerate); err != nil {
			return nil, fmt.Errorf("the %s package: %w", side.role, err)
		}
	}
	set := merge.Match(sides[0], sides[1], sides[2], options)
	for _, resource := range set.Resources {
		r.align(resource)
	}
	return set, nil
}

func (r Request) prepare(stored krm.Files, variant *v1alpha1.PackageVariant, regenerate bool) (krm.Files, error) {
	files := stored.Clone()
	if err := editKptfile(files, func(text string) (string, error) { return kptfile.SetPipeline(text, variant.Name, nil) }); err != nil {
		return nil, err
	}
	// Each step may fail for a package that the spec was not written for, and is then left out.
	// If the fault matters, the mutation of the merged package reports it.
	if deployed := files.Clone(); regenerate && regenerateContext(deployed, contextValue(r.Local, contextNameKey)) == nil {
		if restored, _, err := mutate.RestoreContext(deployed, stored); err == nil {
			files = restored
		}
	}
	if mutated, err := mutate.Apply(files, variant, r.Sources); err == nil {
		files = mutated.WithBookkeeping
	}
	return files, nil
}

// contextValue returns a key of the root package's context.
func contextValue(files krm.Files, key string) string {
	for _, name := range files.Paths() {
		if !strings.Contains(files[name], document.ContextName) || merge.Scope(files, name) != "." {
			continue
		}
		file, ok := document.Parse(name, files[name])
		for i := 0; ok && i < len(file.Documents); i++ {
			if file.Documents[i].IsContext() {
				return tree.Text(file.Documents[i].Root(), "data", key)
			}
		}
	}
	return ""
}

// rememberedSources gives the same answer each time, so that all versions get the same mutations.
type rememberedSources struct {
	sources mutate.Sources
	answers map[v1alpha1.ObjectReference]answer
}

type answer struct {
	object *yaml.RNode
	err    error
}

func remember(sources mutate.Sources) mutate.Sources {
	if sources == nil {
		return nil
	}
	return rememberedSources{sources: sources, answers: map[v1alpha1.ObjectReference]answer{}}
}

func (s rememberedSources) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	a, found := s.answers[ref]
	if !found {
		a.object, a.err = s.sources.Get(ref)
		s.answers[ref] = a
	}
	return a.object, a.err
}
