package fanout

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// changeDigest identifies the upstream and the templates, whatever the targets.
func (c *Compiled) changeDigest(upstream *v1alpha1.Upstream) string {
	parts := sets.New(digestOf(upstream))
	for _, entry := range c.entries {
		parts.Insert(digestOf(entry.template))
	}
	if len(c.overrides) > 0 {
		parts.Insert(digestOf(c.spec.Overrides))
	}
	return digest(sets.List(parts)...)
}

// upstreamIdentity is the same however the set names its upstream. Children stay where they took a branch.
func (x *Expansion) upstreamIdentity() string {
	return digest(x.compiled.spec.Upstream.Package, cmp.Or(x.branch, x.resolved.Commit(), digestOf(x.upstream)))
}

// templateDigest identifies what an entry would write to the files of a destination, whatever its target has.
func (x *Expansion) templateDigest(e *entry, downstream v1alpha1.Downstream) string {
	parts := []string{x.upstreamIdentity(), digestOf(filesPart(*e.template))}
	for _, o := range x.compiled.overrides {
		part := digestOf(filesPart(*o.template))
		if part != digestOf(v1alpha2.Template{}) && (o.labels != nil || o.matches(nil, downstream)) {
			parts = append(parts, part)
		}
	}
	return digest(parts...)
}

// filesPart returns a template without the fields that alter no file of a clean package.
func filesPart(t v1alpha2.Template) v1alpha2.Template {
	t.AdoptionPolicy, t.DeletionPolicy, t.ApprovalPolicy, t.Suspend = "", "", "", false
	t.ReadinessGates, t.Upgrade, t.Labels, t.LabelExprs, t.Annotations, t.AnnotationExprs = nil, nil, nil, nil, nil, nil
	return t
}
