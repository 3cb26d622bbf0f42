// Package generated recognises values that a machine wrote into a package, without running anything.
// It says yes only where the next render or mutation would write the same value again, so that
// treating it as nobody's edit loses nothing.
package generated

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// toolAnnotations are the prefixes of the annotations that kpt and the variant keep for themselves.
var toolAnnotations = []string{
	"cnrm.cloud.google.com/blueprint",
	"config.k8s.io/id",
	"config.kubernetes.io/index",
	"config.kubernetes.io/path",
	kpt.InjectionPoint,
	"internal.config.kubernetes.io/",
	"internal.kpt.dev/",
	v1alpha1.DigestAnnotation,
}

// effect reports whether a function writes value at a path of a resource.
type effect func(doc *document.Document, at merge.Path, value *yaml.Node) bool

// Detector knows what the mutators of one package write.
type Detector struct {
	// Unknown lists the mutators whose edits it cannot tell from a person's.
	Unknown []string

	variant string
	effects map[string][]effect // by the directory of their Kptfile, with a final slash
}

// New reads the pipelines of files. The resources that the named variant's templates made count
// as generated.
func New(files krm.Files, variant string) *Detector {
	d := &Detector{variant: variant, effects: map[string][]effect{}}
	for _, name := range files.Paths() {
		dir, base := path.Split(name)
		if base != krm.KptfileName {
			continue
		}
		for _, function := range yamlnode.Items(yamlnode.Lookup(firstDocument(files, name), "pipeline", "mutators")) {
			f := mutator{node: function, config: yamlnode.Lookup(function, "configMap")}
			if configPath := yamlnode.Text(function, "configPath"); configPath != "" {
				f.file = firstDocument(files, path.Join(dir, configPath))
				f.config = yamlnode.Lookup(f.file, "data")
			}
			if e := f.effect(); e != nil {
				d.effects[dir] = append(d.effects[dir], e)
			} else if program := merge.Program(function); !slices.Contains(d.Unknown, program) {
				d.Unknown = append(d.Unknown, program)
			}
		}
	}
	return d
}

func firstDocument(files krm.Files, name string) *yaml.Node {
	file, ok := document.Parse(name, files[name])
	if !ok || len(file.Documents) == 0 {
		return nil
	}
	return file.Documents[0].Root()
}

// Wrote reports whether a machine wrote value, which is nil if absent, at a path of doc.
func (d *Detector) Wrote(doc *document.Document, at merge.Path, value *yaml.Node) bool {
	if len(at) == 0 {
		return d.variant != "" && strings.HasPrefix(doc.Annotation(v1alpha1.TemplateAnnotation), d.variant+"/")
	}
	if len(at) == 3 && at[0] == "metadata" && at[1] == "annotations" &&
		slices.ContainsFunc(toolAnnotations, func(prefix string) bool { return strings.HasPrefix(at[2], prefix) }) {
		return true
	}
	for dir, effects := range d.effects {
		if value != nil && doc.Kind() != "" && strings.HasPrefix(doc.Path, dir) &&
			slices.ContainsFunc(effects, func(e effect) bool { return e(doc, at, value) }) {
			return true
		}
	}
	return false
}
