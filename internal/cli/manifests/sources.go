package manifests

import (
	"errors"
	"fmt"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var errSecret = errors.New("a Secret is never read, because packages are committed to git")

type objectKey struct{ apiVersion, kind, namespace, name string }

func isSecret(apiVersion, kind string) bool { return apiVersion == "v1" && kind == "Secret" }

func (in *Inputs) addObject(doc document) {
	key := objectKey{
		yamlnode.Text(doc.node, "apiVersion"), yamlnode.Text(doc.node, "kind"),
		yamlnode.Text(doc.node, "metadata", "namespace"), yamlnode.Text(doc.node, "metadata", "name"),
	}
	if key.name != "" && !isSecret(key.apiVersion, key.kind) {
		objects := in.objects
		if isLocalConfig(doc.node) {
			objects = in.localObjects
		}
		objects[key] = append(objects[key], document{doc.Position, standalone(doc.node)})
	}
}

// isLocalConfig holds for any value but "false", as in kpt.
func isLocalConfig(object *yaml.Node) bool {
	value := yamlnode.Lookup(object, "metadata", "annotations", filters.LocalConfigAnnotation)
	return value != nil && yamlnode.Text(value) != "false"
}

// definitions returns the copies of an object that a variant may read.
func (in *Inputs) definitions(key objectKey, namespace string) []document {
	if docs := visible(in.objects, key, namespace); len(docs) > 0 {
		return docs
	}
	return visible(in.localObjects, key, namespace)
}

// visible finds what a namespace sees under a name. An object that names no namespace is in every
// one, as kubectl would apply it wherever the variant goes, unless that namespace has its own.
func visible[T any](objects map[objectKey]T, key objectKey, namespace string) T {
	key.namespace = namespaceOrDefault(namespace)
	if object, found := objects[key]; found {
		return object
	}
	key.namespace = ""
	return objects[key]
}

// Repository returns the Repository object that a namespace sees under a name, or nil.
func (in *Inputs) Repository(namespace, name string) *porch.Repository {
	return visible(in.repositories, objectKey{name: name}, namespace)
}

// Sources returns the objects that a variant in namespace may read: those of its namespace and
// those with none, and never a Secret.
func (in *Inputs) Sources(namespace string) mutate.Sources {
	return sources{in, namespace}
}

type sources struct {
	inputs    *Inputs
	namespace string
}

func (s sources) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	if isSecret(ref.APIVersion, ref.Kind) {
		return nil, errSecret
	}
	docs := s.inputs.definitions(objectKey{apiVersion: ref.APIVersion, kind: ref.Kind, name: ref.Name}, s.namespace)
	if len(docs) == 0 {
		return nil, nil
	}
	// Only now, because objects that nothing refers to are none of our business.
	for _, other := range docs[1:] {
		if !yamlnode.Equal(docs[0].node, other.node) {
			return nil, fmt.Errorf("%s %q is defined in two ways, at %s and at %s", ref.Kind, ref.Name, docs[0].Position, other.Position)
		}
	}
	return yaml.NewRNode(docs[0].node), nil
}

// checkSources adds to a variant's mistakes those in the ConfigMaps that it reads.
func (in *Inputs) checkSources(variant *Variant) {
	in.checkInjected(variant)
	for _, entry := range variant.Spec.Resources {
		in.checkKey(variant, entry.ConfigMapRef, mutate.CheckTemplate)
	}
	for _, patch := range variant.Spec.Patches {
		in.checkKey(variant, patch.ConfigMapRef, func(text string) error { return mutate.CheckPatch(text, patch.Target) })
	}
}

// checkKey adds to a variant's mistakes what check finds in a ConfigMap's key. ref may be nil.
func (in *Inputs) checkKey(variant *Variant, ref *v1alpha1.ConfigMapKeyReference, check func(text string) error) {
	if ref == nil {
		return
	}
	for _, doc := range in.definitions(objectKey{apiVersion: "v1", kind: "ConfigMap", name: ref.Name}, variant.Namespace) {
		if value := yamlnode.Lookup(doc.node, "data", ref.Key); value != nil {
			if err := check(yamlnode.Text(value)); err != nil {
				variant.Mistakes = append(variant.Mistakes, Mistake{Position{doc.File, value.Line}, fmt.Sprintf("data[%s]", ref.Key), err.Error()})
			}
		}
	}
}

// checkInjected adds to a variant's mistakes the values that are no strings in the ConfigMaps which it injects.
func (in *Inputs) checkInjected(variant *Variant) {
	for _, injector := range variant.Spec.Injectors {
		if ptr.Deref(injector.Kind, "ConfigMap") != "ConfigMap" || ptr.Deref(injector.Group, "") != "" {
			continue
		}
		for _, doc := range in.definitions(objectKey{apiVersion: "v1", kind: "ConfigMap", name: injector.Name}, variant.Namespace) {
			for _, e := range kpt.NotText(doc.node) {
				message := fmt.Sprintf("must be a string: write %q with the quotes", e.Value.Value)
				if e.Value.Kind != yaml.ScalarNode {
					message = "must be a string, not " + describe(e.Value)
				}
				variant.Mistakes = append(variant.Mistakes, Mistake{Position{doc.File, e.Key.Line}, fmt.Sprintf("data[%s]", e.Key.Value), message})
			}
		}
	}
}

// standalone copies a node without its aliases, anchors and comments, as a cluster would return it.
func standalone(node *yaml.Node) *yaml.Node {
	copied := *yamlnode.Resolve(node)
	original := copied
	copied.Content, copied.Anchor, copied.HeadComment, copied.LineComment, copied.FootComment = nil, "", "", "", ""
	for _, e := range yamlnode.Entries(&original) {
		copied.Content = append(copied.Content, standalone(e.Key), standalone(e.Value))
	}
	if original.Kind == yaml.SequenceNode {
		for _, item := range original.Content {
			copied.Content = append(copied.Content, standalone(item))
		}
	}
	return &copied
}
