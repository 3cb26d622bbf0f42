package importer

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// asInstalled returns what helm install would make of what helm template printed.
func asInstalled(output, namespace string) (*release, error) {
	all, err := split(output)
	if err != nil {
		return nil, err
	}
	var installed []resource
	var kept, leftOut []string
	for _, r := range all {
		hooks := yamlnode.Text(r.root, "metadata", "annotations", "helm.sh/hook")
		// An agent knows no hooks, and would run the chart's clean-up at once.
		if hooks != "" && !strings.Contains(hooks, "-install") && !strings.Contains(hooks, "-upgrade") {
			leftOut = append(leftOut, r.String())
			continue
		}
		if namespace != "" && r.namespace() == "" && !isClusterScoped(r, all) {
			if r, err = r.inNamespace(namespace); err != nil {
				return nil, err
			}
		}
		if installed = append(installed, r); hooks != "" && r.kind() == "Job" {
			kept = append(kept, r.String())
		}
	}
	got := &release{}
	if len(leftOut) > 0 {
		got.notes = append(got.notes, "hooks for a deletion or a rollback are left out: "+escape.Summarize(leftOut, ", "))
	}
	if len(kept) > 0 {
		got.notes = append(got.notes, "only Argo CD runs these as hooks; to other agents they are plain Jobs, which cannot be changed in place: "+escape.Summarize(kept, ", "))
	}
	got.Files, err = asFiles(installed)
	return got, err
}

func (r resource) inNamespace(namespace string) (resource, error) {
	file, err := yamledit.Open(r.text)
	if err == nil {
		err = file.Set(0, []string{"metadata", "namespace"}, yamledit.String(namespace))
	}
	if err != nil {
		return r, err
	}
	return resource{file.Get(0), file.Text()}, nil
}

// isClusterScoped is false for a kind that is not known, since the API server drops a namespace that it has no use for.
func isClusterScoped(r resource, all []resource) bool {
	return openapi.IsCertainlyClusterScoped(yaml.TypeMeta{APIVersion: yamlnode.Text(r.root, "apiVersion"), Kind: r.kind()}) ||
		r.group() == "admissionregistration.k8s.io" || r.group() == "flowcontrol.apiserver.k8s.io" ||
		slices.ContainsFunc(all, func(crd resource) bool {
			spec := yamlnode.Lookup(crd.root, "spec")
			return crd.kind() == "CustomResourceDefinition" && yamlnode.Text(spec, "scope") == "Cluster" &&
				yamlnode.Text(spec, "group") == r.group() && yamlnode.Text(spec, "names", "kind") == r.kind()
		})
}
