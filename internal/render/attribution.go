package render

import (
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	// configConnector is in the apiVersion of the resources that kpt annotates on every render.
	configConnector       = ".cnrm."
	attributionAnnotation = "cnrm.cloud.google.com/blueprint"
)

// attribute records on Config Connector's resources that functions ran, as kpt and so Porch do.
// The annotation is a list, in which krm-pkg-fn-live names the groups of kpt's commands that were used.
func attribute(items []*function.Item) {
	for _, item := range items {
		if !strings.Contains(item.APIVersion(), configConnector) || os.Getenv("KRM_DISABLE_ATTRIBUTION") != "" {
			continue
		}
		tools := strings.FieldsFunc(item.Annotation(attributionAnnotation), func(r rune) bool { return r == ',' })
		at := slices.IndexFunc(tools, func(tool string) bool { return strings.Contains(tool, "krm-") })
		if at < 0 {
			at, tools = len(tools), append(tools, "")
		}
		used := slices.DeleteFunc([]string{"pkg", "fn", "live"}, func(group string) bool { return group != "fn" && !strings.Contains(tools[at], group) })
		tools[at] = "krm-" + strings.Join(used, "-")
		yamlnode.Put(item.Node, yamledit.String(strings.Join(tools, ",")), yaml.MetadataField, yaml.AnnotationsField, attributionAnnotation)
	}
}
