package patch

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// ID returns a resource's identity.
func ID(n *yaml.Node) resid.ResId {
	group, version := resid.ParseGroupVersion(yamlnode.Text(n, "apiVersion"))
	return resid.NewResIdWithNamespace(resid.NewGvk(group, version, yamlnode.Text(n, "kind")), yamlnode.Text(n, "metadata", "name"), yamlnode.Text(n, "metadata", "namespace"))
}

// Selector tells which resources a patch is for.
type Selector struct {
	target *v1alpha1.PatchTarget
	// named counts only without a target.
	named               resid.ResId
	identity            *types.SelectorRegex
	labels, annotations labels.Selector
}

// NewSelector selects by a target, or without one the resource that a strategic merge patch names.
func NewSelector(target *v1alpha1.PatchTarget, patch *yaml.Node) (s *Selector, err error) {
	if target == nil {
		return &Selector{named: ID(patch)}, nil
	}
	s = &Selector{target: target}
	id := resid.ResId{Gvk: resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind}, Name: target.Name, Namespace: target.Namespace}
	if s.identity, err = types.NewSelectorRegex(&types.Selector{ResId: id}); err != nil {
		return nil, err
	}
	if s.labels, err = labels.Parse(target.LabelSelector); err != nil {
		return nil, fmt.Errorf("labelSelector: %w", err)
	}
	if s.annotations, err = labels.Parse(target.AnnotationSelector); err != nil {
		return nil, fmt.Errorf("annotationSelector: %w", err)
	}
	return s, nil
}

// Matches reports whether the patch is for a resource, whose identity was first before any patch.
func (s *Selector) Matches(resource *yaml.Node, first resid.ResId) bool {
	now := ID(resource)
	if s.target == nil {
		return s.named.Equals(now) || s.named.Equals(first)
	}
	return s.identity.MatchGvk(now.Gvk) && (s.identity.MatchName(now.Name) || s.identity.MatchName(first.Name)) &&
		(s.identity.MatchNamespace(now.EffectiveNamespace()) || s.identity.MatchNamespace(first.EffectiveNamespace())) &&
		s.labels.Matches(metadata(resource, "labels")) && s.annotations.Matches(metadata(resource, "annotations"))
}

func metadata(resource *yaml.Node, field string) labels.Set {
	set := labels.Set{}
	for _, e := range yamlnode.Entries(yamlnode.Lookup(resource, "metadata", field)) {
		set[e.Key.Value] = yamlnode.Text(e.Value)
	}
	return set
}

// String describes the selector in messages.
func (s *Selector) String() string {
	if s.target == nil {
		return fmt.Sprintf("%s %s %q", s.named.ApiVersion(), s.named.Kind, strings.TrimPrefix(s.named.Namespace+"/"+s.named.Name, "/"))
	}
	text, _ := json.Marshal(s.target) // strings cannot fail to encode
	return "the target " + string(text)
}

// SecretValues returns the scalars of a patch's parts that may go into the data of a Secret.
func SecretValues(parts []*yaml.Node, target *v1alpha1.PatchTarget) (values []*yaml.Node) {
	fields := []string{"data", "stringData"}
	for _, part := range parts {
		// A resource of another kind may wrap a Secret.
		yamlnode.Walk(part, func(n *yaml.Node) {
			if n != part && yamlnode.Text(n, "kind") == "Secret" {
				values = append(values, dataOf(n)...)
			}
		})
		switch {
		case !mayBeForSecret(part, target):
		case !IsOperation(part):
			values = append(values, dataOf(part)...)
		case slices.Contains(fields, strings.SplitN(yamlnode.Text(part, "path")+"/", "/", 3)[1]):
			values = append(values, scalars(yamlnode.Lookup(part, "value"))...)
		}
	}
	return values
}

func dataOf(secret *yaml.Node) []*yaml.Node {
	return append(scalars(yamlnode.Lookup(secret, "data")), scalars(yamlnode.Lookup(secret, "stringData"))...)
}

func mayBeForSecret(part *yaml.Node, target *v1alpha1.PatchTarget) bool {
	if target == nil {
		return yamlnode.Text(part, "kind") == "Secret"
	}
	matches, _ := regexp.MatchString("^(?:"+target.Kind+")$", "Secret") // NewSelector reports a bad expression.
	return matches || target.Kind == ""
}

// scalars returns n, or the values of a map, but no directive and no null.
func scalars(n *yaml.Node) (values []*yaml.Node) {
	if !yamlnode.IsNull(n) && n.Kind == yaml.ScalarNode {
		return []*yaml.Node{n}
	}
	for _, e := range yamlnode.Entries(n) {
		if e.Key.Value != "$patch" {
			values = append(values, scalars(e.Value)...)
		}
	}
	return values
}
