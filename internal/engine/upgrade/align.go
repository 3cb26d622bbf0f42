package upgrade

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// To align a field is to give the base and upstream the local value. The merge then sees no change
// on either side: the value stays, is no edit, and raises no conflict.

var (
	gateList      = typedList{path: []string{"info", "readinessGates"}, key: "conditionType"}
	conditionList = typedList{path: []string{"status", "conditions"}, key: "type"}
)

// align aligns what Porch's clone, the render and the variant wrote into a resource.
func (r Request) align(resource *merge.Resource) {
	resource.Base.Stamp()
	resource.Upstream.Stamp()
	alignIdentity(resource)
	some := cmp.Or(resource.Local, resource.Upstream, resource.Base)
	if some.IsKptfile() {
		alignBookkeeping(resource)
	}
	switch {
	case resource.Local == nil:
	case some.Path == krm.KptfileName:
		alignField(resource, "metadata", "name")
		alignField(resource, "upstream")
		alignField(resource, "upstreamLock")
		// The mutations that follow the merge set these right.
		conditionList.align(resource, func(name string) bool { return strings.HasPrefix(name, kpt.InjectionCondition) })
	case some.IsContext() && kpt.Scope(r.Local, some.Path) == ".":
		alignContext(resource, cmp.Or(r.Variant.Spec.PackageContext, &v1alpha1.PackageContext{}))
	default:
		alignInjection(resource)
	}
}

func alignField(r *merge.Resource, path ...string) {
	r.Base.Take(r.Local, path...)
	r.Upstream.Take(r.Local, path...)
}

// alignIdentity keeps the local identity, unless upstream's changed: the next upgrade needs that one.
func alignIdentity(r *merge.Resource) {
	if r.Local == nil || (r.Base == nil && !r.Local.IsKptfile()) {
		return
	}
	if r.Local.IsKptfile() || r.Upstream.OriginID() == r.Base.OriginID() {
		r.Upstream.TakeIdentity(r.Local)
	}
	r.Base.TakeIdentity(r.Local)
}

// alignBookkeeping aligns the parts of a Kptfile that describe one revision and never pass to another.
func alignBookkeeping(r *merge.Resource) {
	for _, key := range []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation, v1alpha1.MergedAnnotation, v1alpha1.ConflictsAnnotation} {
		alignField(r, "metadata", "annotations", key)
	}
	alignField(r, "status", "renderStatus")
	isOurs := func(name string) bool { return name == v1alpha1.PendingGate || name == v1alpha1.MergeConflictGate }
	gateList.align(r, isOurs)
	conditionList.align(r, func(name string) bool { return isOurs(name) || name == porchapi.RenderedCondition })
}

// typedList is a Kptfile's list of gates or conditions.
type typedList struct {
	path []string
	key  string
}

// align aligns the items whose condition type is chosen.
func (l typedList) align(r *merge.Resource, chosen func(conditionType string) bool) {
	items := func(doc *document.Document, wanted bool) []*yaml.Node {
		return slices.DeleteFunc(yamlnode.Items(yamlnode.Copy(yamlnode.Lookup(doc.Root(), l.path...))), func(item *yaml.Node) bool {
			return chosen(yamlnode.Text(item, l.key)) != wanted
		})
	}
	for _, doc := range []*document.Document{r.Base, r.Upstream} {
		if len(items(doc, true))+len(items(r.Local, true)) == 0 {
			continue
		}
		list := &yaml.Node{Kind: yaml.SequenceNode, Content: append(items(doc, false), items(r.Local, true)...)}
		if len(list.Content) == 0 {
			list = nil
		}
		yamlnode.Put(doc.Root(), list, l.path...)
	}
}

// alignContext aligns the keys that Porch and the variant set, and those that Porch erased.
func alignContext(r *merge.Resource, spec *v1alpha1.PackageContext) {
	written := slices.Concat([]string{kpt.ContextNameKey, kpt.ContextPathKey}, spec.RemoveKeys, slices.Sorted(maps.Keys(spec.Data)))
	for _, key := range written {
		alignField(r, "data", key)
	}
	value := func(doc *document.Document, key string) *yaml.Node { return yamlnode.Lookup(doc.Root(), "data", key) }
	defaults := slices.DeleteFunc(yamlnode.Keys(yamlnode.Lookup(r.Base.Root(), "data")), func(key string) bool { return slices.Contains(written, key) })
	// Porch erases every default. If one is there, the others were removed by a person.
	if value(r.Local, kpt.ContextPathKey) == nil ||
		slices.ContainsFunc(defaults, func(key string) bool { return yamlnode.StrictEqual(value(r.Base, key), value(r.Local, key)) }) {
		return
	}
	for _, key := range defaults {
		if value(r.Local, key) != nil {
			continue
		}
		if yamlnode.StrictEqual(value(r.Base, key), value(r.Upstream, key)) {
			r.Upstream.Take(r.Local, "data", key)
		}
		r.Base.Take(r.Local, "data", key)
	}
}

// alignInjection aligns injected data that the base did not get too, as when its source has gone.
func alignInjection(r *merge.Resource) {
	annotations := []string{v1alpha1.InjectedAnnotation, v1alpha1.DigestAnnotation}
	differs := func(key string) bool { return r.Base.Annotation(key) != r.Local.Annotation(key) }
	if r.Local.Annotation(v1alpha1.InjectedAnnotation) == "" || !slices.ContainsFunc(annotations, differs) {
		return
	}
	for _, key := range annotations {
		alignField(r, "metadata", "annotations", key)
	}
	if r.Local.GroupKind() == "|ConfigMap" {
		alignField(r, "data")
	} else {
		alignField(r, "spec")
	}
}
