package fanout

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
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
func (r *rollout) upstreamIdentity() string {
	return digest(r.upstream.Package, cmp.Or(r.branch, r.observed.UpstreamFiles, r.resolved.Commit(), digestOf(r.upstream)))
}

// takenUpstream tells the releases whose upstreams differ in name or commit, and in no file.
type takenUpstream struct {
	Package string `json:"package"`
	// Files is Observed.UpstreamFiles, and Spec the digest of the children's spec.upstream.
	Files string `json:"files"`
	Spec  string `json:"spec"`
}

// UpstreamFiles returns the Observed.UpstreamFiles that a release had for a package at a commit, or "".
func (h *History) UpstreamFiles(pkg, commit string) string {
	for _, r := range h.Releases {
		if r.Taken.Package == pkg && r.Commit == commit {
			return r.Taken.Files
		}
	}
	return ""
}

// noteUpstream records the newest release's upstream, and marks the children whose own has the same files.
func (r *rollout) noteUpstream() {
	latest := r.history.latest()
	if latest.Taken = (takenUpstream{}); r.branch != "" || r.observed.UpstreamFiles == "" {
		return
	}
	latest.Taken = takenUpstream{r.upstream.Package, r.observed.UpstreamFiles, digestOf(r.upstream)}
	for _, m := range filter(r.members, (*member).outdated) {
		has := takenUpstream{r.upstream.Package, r.observed.UpstreamFiles, digestOf(m.existing.Spec.Upstream)}
		m.hasUpstreamFiles = slices.ContainsFunc(r.history.Releases, func(past release) bool { return past.Taken == has })
	}
}

// templateDigest identifies what an entry would write to the files of a destination, whatever else than these labels its target has.
func (r *rollout) templateDigest(e *entry, downstream v1alpha1.Downstream, targetLabels labels.Set) string {
	parts := []string{r.upstreamIdentity(), digestOf(filesPart(*e.template))}
	for _, o := range r.compiled.overrides {
		part := digestOf(filesPart(*o.template))
		if part != digestOf(v1alpha2.Template{}) && o.matches(targetLabels, downstream) {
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
