package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// edits returns how local differs from base, apart from what tools note for themselves.
func (m *valueMerger) edits(path Path, base, local *yaml.Node) []Difference {
	d := differ{valueMerger: *m}
	d.compare(path, base, local)
	return slices.DeleteFunc(d.found, func(edit Difference) bool { return isToolAnnotation(edit.Path) })
}

// resourceEdits lists what was done to a local resource, apart from formatting, comments and moves between files.
func resourceEdits(r *resource) []Difference {
	return (&valueMerger{local: cmp.Or(r.Local, r.Base)}).edits(nil, r.Base.Root(), r.Local.Root())
}

// worked reports whether a person has edited or commented a resource that is in both versions.
func worked(r *resource) bool {
	return len(resourceEdits(r)) > 0 || addsComments(r.Base.Comments(), r.Local.Comments())
}

func addsComments(before, after []string) bool { return len(within(after, before)) < len(after) }

func upstreamChanged(r *resource) bool {
	m := valueMerger{local: r.Base}
	upstream := document.Document{Node: yamlnode.Copy(r.Upstream.Node)}
	upstream.TakeIdentity(r.Base)
	return !m.same(nil, r.Base.Root(), upstream.Root())
}

// toolAnnotations are the prefixes of the annotations that kpt and the variant keep for themselves.
var toolAnnotations = []string{
	"cnrm.cloud.google.com/blueprint", "config.k8s.io/id", "config.kubernetes.io/index", "config.kubernetes.io/path",
	"internal.config.kubernetes.io/", "internal.kpt.dev/", kpt.InjectionPoint, v1alpha1.DigestAnnotation,
}

func isToolAnnotation(at Path) bool {
	return len(at) == 3 && at[0] == "metadata" && at[1] == "annotations" &&
		slices.ContainsFunc(toolAnnotations, func(prefix string) bool { return strings.HasPrefix(at[2], prefix) })
}
