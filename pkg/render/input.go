package render

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const (
	byteOrderMark = "\ufeff"
	// configConnector is in the apiVersion of the resources that kpt annotates on every render.
	configConnector = ".cnrm."
)

// input is a package on its way through kpt.
type input struct {
	original  krm.Files
	adapted   krm.Files           // as kpt can read it
	pipelines []v1alpha1.Pipeline // of each Kptfile
}

func prepare(files krm.Files) (*input, error) {
	if _, ok := files[krm.KptfileName]; !ok {
		return nil, errors.New("the package has no Kptfile")
	}
	if err := krm.CheckLimits(files); err != nil {
		return nil, err
	}
	in := &input{original: files, adapted: files.Clone()}
	for name, text := range files {
		if isReadByKpt(name) {
			in.adapted[name] = strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
		}
	}
	for _, name := range files.Paths() {
		if path.Base(name) != krm.KptfileName {
			continue
		}
		text, pipeline, err := adaptKptfile(name, in.adapted)
		if err != nil {
			return nil, err
		}
		in.adapted[name] = text
		in.pipelines = append(in.pipelines, pipeline)
	}
	return in, nil
}

// needsRender reports whether kpt would change anything.
func (in *input) needsRender() bool {
	if slices.ContainsFunc(in.pipelines, func(p v1alpha1.Pipeline) bool { return len(p.Mutators)+len(p.Validators) > 0 }) {
		return true
	}
	for name, text := range in.adapted {
		if isReadByKpt(name) && strings.Contains(text, configConnector) {
			return true
		}
	}
	return false
}

func isReadByKpt(name string) bool {
	return kpt.IsYAML(name) || path.Ext(name) == ".json"
}

// nonKRMFiles returns the files that kpt would read and reject, such as Helm templates and values.
func nonKRMFiles(files krm.Files) (map[string]bool, error) {
	resources, err := krm.Resources(files)
	if err != nil {
		return nil, err
	}
	hidden := map[string]bool{}
	for name, text := range files {
		if isReadByKpt(name) && strings.TrimSpace(text) != "" {
			hidden[name] = path.Ext(name) != ".json" || !isJSONResource(text)
		}
	}
	for _, resource := range resources {
		delete(hidden, resource.Path)
	}
	return hidden, nil
}

func isJSONResource(text string) bool {
	documents, err := yamledit.Parse(text)
	return err == nil && slices.ContainsFunc(documents, kpt.IsResource)
}
