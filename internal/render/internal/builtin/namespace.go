package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// set-namespace from v0.3 on. The catalog's module invents a webhook for every CRD, and panics on
// an upstream identifier that its pattern does not match.

const dependsOn = "config.kubernetes.io/depends-on"

var bindingKinds = []string{"RoleBinding", "ClusterRoleBinding"}

// namespaceConfig says to move the namespace from, or every one if that is empty.
type namespaceConfig struct{ from, to string }

func readNamespaceConfig(node *yaml.Node) (namespaceConfig, error) {
	plain, err := isConfigMap(node, "SetNamespace")
	if err != nil {
		return namespaceConfig{}, err
	}
	holder, prefix := node, ""
	if plain {
		holder, prefix = yamlnode.Lookup(node, "data"), "data."
	}
	config := namespaceConfig{from: yamlnode.Text(holder, "namespaceMatcher"), to: yamlnode.Text(holder, "namespace")}
	if config.to == "" && plain && yamlnode.Text(node, yaml.MetadataField, yaml.NameField) == kpt.ContextName {
		config.to = yamlnode.Text(holder, kpt.ContextNameKey)
	}
	if config.to == "" {
		return config, fmt.Errorf("`%snamespace` should not be empty", prefix)
	}
	return config, nil
}

// place is a field that names a namespace. Its holder exists; the field may not.
type place struct {
	item   *function.Item
	holder *yaml.Node
	key    string
}

func (p place) namespace() string { return yamlnode.Text(p.holder, p.key) }

func (p place) set(namespace string) error {
	if err := putText(p.holder, namespace, p.key); err != nil {
		return fmt.Errorf("%s: %w", p.item, err)
	}
	return nil
}

func isNamespace(item *function.Item) bool { return item.Is("v1", "Namespace") }

func isNamespaced(item *function.Item) bool { return function.Object(item.Node).IsNamespaceScoped() }

func ownPlace(item *function.Item) place {
	return place{item, yamlnode.Lookup(item.Node, yaml.MetadataField), yaml.NamespaceField}
}

// references returns the places other than metadata.namespace, with the subjects of the given kinds.
func references(item *function.Item, bindings []string) (places []place) {
	var service *yaml.Node
	switch {
	case isNamespace(item):
		return []place{{item, yamlnode.Lookup(item.Node, yaml.MetadataField), yaml.NameField}}
	case item.Is("apiextensions.k8s.io/v1", "CustomResourceDefinition"):
		service = yamlnode.Lookup(item.Node, "spec", "conversion", "webhook", "clientConfig", "service")
	case item.Is("apiregistration.k8s.io/v1", "APIService"):
		service = yamlnode.Lookup(item.Node, "spec", "service")
	case slices.Contains(bindings, item.Kind()):
		for _, subject := range yamlnode.Items(yamlnode.Lookup(item.Node, "subjects")) {
			if yamlnode.IsMap(subject) && !yamlnode.IsNull(yamlnode.Lookup(subject, yaml.NamespaceField)) {
				places = append(places, place{item, subject, yaml.NamespaceField})
			}
		}
	}
	if yamlnode.IsMap(service) {
		places = append(places, place{item, service, yaml.NamespaceField})
	}
	return places
}

// setNamespaceV4 is the catalog's module at v0.4.5, which Porch runs for v0.4.1 too. Its matcher
// also matches the namespace that a resource had upstream.
func setNamespaceV4(in function.Input) error {
	config, err := readNamespaceConfig(in.Config)
	if err != nil {
		return err
	}
	items := deployed(in.Items)
	known := map[string]bool{}
	for _, item := range items {
		places, origin := []place{ownPlace(item)}, ""
		identifier := strings.Split(item.Annotation(kpt.UpstreamIdentifier), "|")
		if isNamespaced(item) {
			group, _ := fn.ParseGroupVersion(item.APIVersion())
			known[strings.Join([]string{group, "namespaces", cmp.Or(item.Namespace(), fn.DefaultNamespace), item.Kind(), item.Name()}, "/")] = true
			if len(identifier) == 4 {
				origin = identifier[2]
			}
		} else if places = references(item, bindingKinds); isNamespace(item) && len(identifier) == 4 {
			origin = identifier[3]
		}
		if origin == fn.UnknownNamespace {
			continue
		}
		for _, p := range places {
			namespace := cmp.Or(p.namespace(), fn.DefaultNamespace)
			if config.from == "" || config.from == namespace || config.from == origin {
				namespace = config.to
			}
			if err := p.set(namespace); err != nil {
				return err
			}
		}
	}
	return moveDependencies(items, config.to, func(ref []string) bool {
		return known[strings.Join(ref, "/")] && (config.from == "" || config.from == ref[2])
	})
}

// moveDependencies changes the depends-on annotations that name one resource which moved, as
// group/namespaces/namespace/kind/name.
func moveDependencies(items []*function.Item, to string, moved func(ref []string) bool) error {
	return each(items, func(item *function.Item) error {
		ref := strings.Split(item.Annotation(dependsOn), "/")
		if len(ref) != 5 || ref[1] != "namespaces" || !moved(ref) {
			return nil
		}
		ref[2] = to
		return putText(item.Node, strings.Join(ref, "/"), yaml.MetadataField, yaml.AnnotationsField, dependsOn)
	})
}

// setEveryNamespace is v0.4.0, which has no matcher.
func setEveryNamespace(in function.Input) error {
	config, err := readNamespaceConfig(in.Config)
	if err != nil {
		return err
	}
	var places []place
	for _, item := range deployed(in.Items) {
		if places = append(places, references(item, bindingKinds)...); isNamespaced(item) {
			places = append(places, ownPlace(item))
		}
	}
	return move(places, places, config.to)
}

// setNamespaceV3 moves one namespace, and gives none to a resource that has none.
func setNamespaceV3(bindings ...string) editor {
	return func(in function.Input) error {
		config, err := readNamespaceConfig(in.Config)
		if err != nil {
			return err
		}
		var places []place
		for _, item := range deployed(in.Items) {
			if places = append(places, references(item, bindings)...); item.Namespace() != "" {
				places = append(places, ownPlace(item))
			}
		}
		from, err := namespaceToMove(places, config.from)
		if err != nil {
			return err
		}
		return move(slices.DeleteFunc(slices.Clone(places), func(p place) bool { return p.namespace() != from }), places, config.to)
	}
}

// namespaceToMove returns the matcher, or that of the one Namespace, or the only one in use.
func namespaceToMove(places []place, matcher string) (string, error) {
	var defined []string
	used := map[string]bool{}
	for _, p := range places {
		if isNamespace(p.item) {
			defined = append(defined, p.namespace())
		}
		used[p.namespace()] = true
	}
	delete(used, "")
	switch names := slices.Sorted(maps.Keys(used)); {
	case matcher != "" && len(defined) > 0:
		return "", errors.New("namespaceMatcher cannot be used in a package that has a Namespace")
	case matcher != "":
		return matcher, nil
	case len(defined) > 1:
		return "", fmt.Errorf("this version moves one Namespace, and the package has several: %s", strings.Join(defined, ", "))
	case len(defined) == 1:
		return defined[0], nil
	case len(names) > 1:
		return "", fmt.Errorf("this version moves one namespace, and the package uses several: %s; set namespaceMatcher", strings.Join(names, ", "))
	case len(names) == 1:
		return names[0], nil
	}
	return "", warnings{"no resource has a namespace to change"}
}

// move sets some of all places, and updates what depends on their resources.
func move(moving, all []place, to string) error {
	left, known := map[string]bool{}, map[[3]string]bool{}
	for _, p := range moving {
		left[p.namespace()] = true
		if err := p.set(to); err != nil {
			return err
		}
	}
	var items []*function.Item
	for _, p := range all {
		// These versions take "v1" for the core group's name, and so follow no reference to it.
		group, _, _ := strings.Cut(p.item.APIVersion(), "/")
		known[[3]string{group, p.item.Kind(), p.item.Name()}], items = true, append(items, p.item)
	}
	return moveDependencies(items, to, func(ref []string) bool { return left[ref[2]] && known[[3]string{ref[0], ref[3], ref[4]}] })
}
