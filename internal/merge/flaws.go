package merge

import (
	"cmp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// flaw is a value that a cluster would refuse or drop.
type flaw struct {
	path Path
	// value is a field's or an item of parent.
	parent, value *yaml.Node
	problem       string
}

// reportFlaws makes a conflict of each flaw that the merge has and neither side had, and writes the winner's value there.
func (s *set) reportFlaws(r *resource, merged *document.Document, out *outcome) {
	if !merged.IsResource() || yamlnode.StrictEqual(r.Base.Root(), r.Local.Root()) {
		return
	}
	schema := cmp.Or(s.upstream.schemaOf(merged), s.local.schemaOf(merged))
	if len(flawsOf(merged, schema)) == 0 {
		return
	}
	// The merged nodes may be a side's own.
	merged.Node = yamlnode.Copy(merged.Node)
	known := slices.Concat(flawsOf(r.Upstream, s.upstream.schemaOf(r.Upstream)), flawsOf(r.Local, s.local.schemaOf(r.Local)))
	for _, f := range flawsOf(merged, schema) {
		if slices.ContainsFunc(known, func(other flaw) bool { return other.problem == f.problem && other.path.Last() == f.path.Last() }) {
			continue
		}
		c := Conflict{Path: f.path, Local: f.value, problem: f.problem}
		c.Base, _ = f.path.Lookup(r.Base.Root())
		if c.Upstream, c.Recheckable = f.path.Lookup(r.Upstream.Root()); yamlnode.StrictEqual(c.Upstream, f.value) {
			c.Local, _ = f.path.Lookup(r.Local.Root())
		}
		f.replace((&valueMerger{options: s.options}).winner(nodes{Upstream: c.Upstream, Local: c.Local}))
		out.addConflicts(r, merged, c)
	}
}

func (f flaw) replace(value *yaml.Node) {
	switch at := slices.Index(f.parent.Content, f.value); {
	case yamlnode.IsMap(f.parent):
		yamlnode.Put(f.parent, value, f.path.Last())
	case value == nil:
		f.parent.Content = slices.Delete(f.parent.Content, at, at+1)
	default:
		f.parent.Content[at] = value
	}
}

func flawsOf(doc *document.Document, s schema) []flaw {
	flaws := unknownFields(nil, doc.Root(), s, yamlnode.Text(doc.Root(), "apiVersion")+" has no such field")
	// A StatefulSet's claims are volumes too.
	var claims []string
	for _, claim := range yamlnode.Items(yamlnode.Lookup(doc.Root(), "spec", "volumeClaimTemplates")) {
		claims = append(claims, yamlnode.Text(claim, "metadata", "name"))
	}
	return append(flaws, danglingNames(nil, doc.Root(), claims)...)
}

func unknownFields(path Path, n *yaml.Node, s schema, problem string) (flaws []flaw) {
	if s == nil {
		return nil
	}
	for _, f := range fieldsOf(n) {
		if inner, known := s.field(f.key.Value); known {
			flaws = append(flaws, unknownFields(path.with(f.key.Value), f.value, inner, problem)...)
		} else {
			flaws = append(flaws, flaw{path.with(f.key.Value), n, f.value, problem})
		}
	}
	for i, item := range yamlnode.Items(n) {
		flaws = append(flaws, unknownFields(path.withItem(item, i), item, s.item(), problem)...)
	}
	return flaws
}

// danglingNames finds, in each pod's spec below n, the mounts that name no volume and the probes that name no port.
func danglingNames(path Path, n *yaml.Node, claims []string) (flaws []flaw) {
	for _, f := range fieldsOf(n) {
		for i, item := range yamlnode.Items(f.value) {
			if at := path.with(f.key.Value).withItem(item, i); slices.Contains(containerLists, f.key.Value) {
				flaws = append(flaws, danglingInContainer(at, item, n, claims)...)
			} else {
				flaws = append(flaws, danglingNames(at, item, claims)...)
			}
		}
		flaws = append(flaws, danglingNames(path.with(f.key.Value), f.value, claims)...)
	}
	return flaws
}

func danglingInContainer(path Path, container, pod *yaml.Node, claims []string) (flaws []flaw) {
	has := func(holder *yaml.Node, list, name string) bool {
		return slices.ContainsFunc(yamlnode.Items(yamlnode.Lookup(holder, list)), isNamed(name))
	}
	for _, list := range []string{"volumeMounts", "volumeDevices"} {
		mounts := yamlnode.Lookup(container, list)
		for i, mount := range yamlnode.Items(mounts) {
			if name := yamlnode.Text(mount, "name"); !has(pod, "volumes", name) && !slices.Contains(claims, name) {
				flaws = append(flaws, flaw{path.with(list).withItem(mount, i), mounts, mount, "the pod has no volume " + strconv.Quote(name)})
			}
		}
	}
	for _, name := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		probe := yamlnode.Lookup(container, name)
		port := cmp.Or(yamlnode.Text(probe, "httpGet", "port"), yamlnode.Text(probe, "tcpSocket", "port"))
		if _, err := strconv.Atoi(port); port != "" && err != nil && !has(container, "ports", port) {
			flaws = append(flaws, flaw{path.with(name), container, probe, "the container has no port " + strconv.Quote(port)})
		}
	}
	return flaws
}
