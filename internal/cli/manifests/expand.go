package manifests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Expand returns the variants of the files and then those that the sets produce, with the sets'
// mistakes. A bad target spares the others. A repository that a set lists is taken to exist.
// A set's child that was exported with it gives way to the one that the set produces.
func (in *Inputs) Expand(around Surroundings) ([]*Variant, Mistakes) {
	variants, byID := slices.Clone(in.Variants), map[string]*Variant{}
	for _, variant := range variants {
		byID[ID(variant)] = variant
	}
	var mistakes Mistakes
	exported := map[*Variant]bool{}
	around = in.within(around)
	lists := map[string]*fanout.Lists{}
	for _, set := range in.Sets {
		if len(set.Mistakes) > 0 {
			mistakes = append(mistakes, set.Mistakes...)
			continue
		}
		lists[set.Namespace] = cmp.Or(lists[set.Namespace], &fanout.Lists{})
		children, failures := expandSet(set, around, lists[set.Namespace])
		mistakes = append(mistakes, failures...)
		for _, child := range children {
			other := byID[ID(child)]
			if other != nil && other.Set == nil && set.UID != "" && fanout.Parent(other) == set.UID {
				if len(other.Mistakes) > 0 {
					continue
				}
				child.Spec.Suspend = child.Spec.Suspend || fanout.SuspendedByPerson(other.PackageVariant)
				exported[other] = true
			} else if other != nil {
				message := fmt.Sprintf("the set produces the variant %q, which is already defined at %s", child.Name, other.Position)
				mistakes = append(mistakes, Mistake{Position: set.source.Position, Message: message})
				continue
			}
			in.checkSources(child)
			child.TargetFile = in.targetFile(child)
			byID[ID(child)] = child
			variants = append(variants, child)
		}
	}
	return slices.DeleteFunc(variants, func(v *Variant) bool { return exported[v] }), mistakes
}

func expandSet(set *Set, around Surroundings, shared *fanout.Lists) ([]*Variant, Mistakes) {
	var upstream *porch.PackageRevision
	if around.Upstream != nil {
		upstream = around.Upstream(set)
	}
	namespace := namespaceOrDefault(set.Namespace)
	seen := fanout.Inputs{
		Upstream: cmp.Or(upstream, presumedUpstream(set)),
		List: func(kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
			return around.List(namespace, kind)
		},
		ListWhole: func(kind schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
			return around.ListWhole(namespace, kind)
		},
		Shared:             shared,
		AssumeRepositories: true,
	}
	produced, err := fanout.Variants(set.PackageVariantSet, seen)
	places, _ := fanout.PlacesOf(set.PackageVariantSet, seen) // A target with no place has no variant either, and err says why.
	variants := make([]*Variant, len(produced))
	for i, variant := range produced {
		// With no rollout to pace a release, a child need not be pinned to it.
		variant.Spec.Upstream = set.Spec.Upstream
		variants[i] = &Variant{PackageVariant: variant, Position: set.source.Position, Set: set, places: places}
	}
	if err == nil {
		return variants, nil
	}
	failures := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		failures = joined.Unwrap()
	}
	var mistakes Mistakes
	for _, failure := range failures {
		mistakes = append(mistakes, Mistake{Position: set.source.positionIn(failure.Error()), Message: failure.Error()})
	}
	return variants, mistakes
}

// targetFile finds a selected object by what its child calls it: its kind and its name.
func (in *Inputs) targetFile(child *Variant) string {
	kind, name, _ := strings.Cut(child.Annotations[v1alpha2.TargetAnnotation], " ")
	for _, target := range child.Set.Spec.Targets {
		key := objectKey{apiVersion: apiVersions[repositoryKind], kind: kind, name: name}
		if target.ObjectSelector != nil {
			key.apiVersion = target.ObjectSelector.APIVersion
		}
		if docs := visible(in.objects, key, child.Namespace); len(docs) > 0 {
			return docs[0].File
		}
	}
	return ""
}

// positionIn returns the place of the field that a target's error names.
func (d document) positionIn(message string) Position {
	path := "spec.targets"
	if start := strings.Index(message, path); start >= 0 {
		path = strings.TrimRight(strings.Fields(message[start:])[0], ":)")
	}
	return Position{d.File, lineOf(d.node, path)}
}

// presumedUpstream names the upstream as Porch would, as far as the set itself tells.
func presumedUpstream(set *Set) *porch.PackageRevision {
	spec, workspace := set.Spec.Upstream, porch.DefaultBranch
	switch number, isNumber := spec.Revision.Number(); {
	case spec.WorkspaceName != "":
		workspace = spec.WorkspaceName
	case !isNumber:
		workspace = spec.Revision.Text
	case number > 0:
		workspace = fmt.Sprintf("v%d", number)
	}
	revision := &porch.PackageRevision{Spec: porch.RevisionSpec{WorkspaceName: workspace}}
	revision.Name = plan.RevisionName(spec.Repo, spec.Package, workspace)
	revision.Namespace = namespaceOrDefault(set.Namespace)
	return revision
}
