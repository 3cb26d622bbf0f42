package manifests

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/fanout"
	"github.com/pkgvar/pkgvar/pkg/plan"
)

// Lister returns the metadata of a kind's objects in a namespace.
type Lister func(namespace string, kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error)

// Surroundings are what sets see besides the files.
type Surroundings struct {
	// List returns more objects to select from. An object in the files hides one of the same name.
	List Lister
	// Upstream returns the revision that a set's upstream resolves to, or nil if that is not known.
	// It is optional.
	Upstream func(*Set) *porch.PackageRevision
}

// Folders returns the Surroundings in which each name is a repository with no labels.
func Folders(names []string) Surroundings {
	repositories := make([]metav1.PartialObjectMetadata, len(names))
	for i, name := range names {
		repositories[i].Name = name
		repositories[i].SetGroupVersionKind(fanout.RepositoryKind)
	}
	return Surroundings{List: func(namespace string, kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
		return fanout.InMemory(namespace, repositories)(kind)
	}}
}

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
	around.List = in.lister(around.List)
	for _, set := range in.Sets {
		if len(set.Mistakes) > 0 {
			mistakes = append(mistakes, set.Mistakes...)
			continue
		}
		children, failures := expandSet(set, around)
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
			in.checkInjected(child)
			byID[ID(child)] = child
			variants = append(variants, child)
		}
	}
	return slices.DeleteFunc(variants, func(v *Variant) bool { return exported[v] }), mistakes
}

func expandSet(set *Set, around Surroundings) ([]*Variant, Mistakes) {
	var upstream *porch.PackageRevision
	if around.Upstream != nil {
		upstream = around.Upstream(set)
	}
	produced, err := fanout.Variants(set.PackageVariantSet, fanout.Inputs{
		Upstream: cmp.Or(upstream, presumedUpstream(set)),
		List: func(kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
			return around.List(namespaceOrDefault(set.Namespace), kind)
		},
		AssumeRepositories: true,
	})
	variants := make([]*Variant, len(produced))
	for i, variant := range produced {
		// With no rollout to pace a release, a child need not be pinned to it.
		variant.Spec.Upstream = set.Spec.Upstream
		variants[i] = &Variant{PackageVariant: variant, Position: set.source.Position, Set: set}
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

// lister adds the objects of the files to others, and makes each list once for all sets.
func (in *Inputs) lister(others Lister) Lister {
	lists := map[objectKey][]metav1.PartialObjectMetadata{}
	return func(namespace string, kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
		key := objectKey{apiVersion: kind.GroupVersion().String(), kind: kind.Kind, namespace: namespace}
		if isSecret(key.apiVersion, key.kind) {
			return nil, errSecret
		}
		if list, made := lists[key]; made {
			return list, nil
		}
		list, err := others(namespace, kind)
		if err == nil {
			list, err = in.overlay(list, key)
		}
		if err == nil {
			lists[key] = list
		}
		return list, err
	}
}

// overlay returns others together with the files' objects of a kind in a namespace, by name.
func (in *Inputs) overlay(others []metav1.PartialObjectMetadata, of objectKey) ([]metav1.PartialObjectMetadata, error) {
	byName := map[string]metav1.PartialObjectMetadata{}
	for _, object := range others {
		object.Namespace = of.namespace
		byName[object.Name] = object
	}
	for key := range in.objects {
		if key.kind != of.kind || key.apiVersion != of.apiVersion || len(visible(in.objects, key, of.namespace)) == 0 {
			continue
		}
		object, err := in.Sources(of.namespace).Get(v1alpha1.ObjectReference{APIVersion: key.apiVersion, Kind: key.kind, Name: key.name})
		if err != nil {
			return nil, err
		}
		if object != nil {
			byName[key.name] = metadataOf(object.YNode(), of.namespace)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b metav1.PartialObjectMetadata) int { return cmp.Compare(a.Name, b.Name) }), nil
}

func metadataOf(object *yaml.Node, namespace string) metav1.PartialObjectMetadata {
	textMap := func(field string) map[string]string {
		values := map[string]string{}
		for _, e := range yamlnode.Entries(yamlnode.Lookup(object, "metadata", field)) {
			values[e.Key.Value] = yamlnode.Text(e.Value)
		}
		return values
	}
	return metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Name: yamlnode.Text(object, "metadata", "name"), Namespace: namespace, Labels: textMap("labels"), Annotations: textMap("annotations"),
	}}
}
