package render

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

var exactTag = regexp.MustCompile(`^\w[\w.-]*$`)

// parseKptfile returns a Kptfile's object with its aliases expanded, and its place in the text.
func parseKptfile(text string) (root *yaml.Node, index int, err error) {
	documents, err := yamledit.Parse(text)
	if err != nil {
		return nil, 0, err
	}
	index = slices.IndexFunc(documents, yamlnode.IsMap)
	if documents = slices.DeleteFunc(documents, yamlnode.IsNull); index < 0 || len(documents) != 1 {
		return nil, 0, errors.New("must hold exactly one object")
	}
	object := yaml.NewRNode(documents[0])
	err = object.DeAnchor()
	return object.YNode(), index, err
}

// adaptKptfile returns a Kptfile's text without the newer fields that kpt's strict decoder
// rejects, and the pipeline of that text.
func adaptKptfile(name string, files krm.Files) (text string, pipeline v1alpha1.Pipeline, err error) {
	root, _, err := parseKptfile(files[name])
	if err != nil {
		return "", pipeline, krm.InFile(name, err)
	}
	changed := adaptStatus(yamlnode.Lookup(root, "status"))
	for _, list := range []string{"mutators", "validators"} {
		for i, declared := range yamlnode.Items(yamlnode.Lookup(root, "pipeline", list)) {
			adapted, err := adaptFunction(declared, path.Dir(name), files)
			if err != nil {
				return "", pipeline, fmt.Errorf("%s:%d: pipeline.%s[%d]: %w", name, declared.Line, list, i, err)
			}
			changed = changed || adapted
		}
	}
	if node := yamlnode.Lookup(root, "pipeline"); node != nil {
		if err := node.Decode(&pipeline); err != nil {
			return "", pipeline, fmt.Errorf("%s: pipeline: %w", name, err)
		}
	}
	if !changed {
		return files[name], pipeline, nil
	}
	text, err = yaml.String(root)
	return text, pipeline, err
}

// adaptStatus keeps only the conditions: newer kpt also records the last render there.
func adaptStatus(status *yaml.Node) (changed bool) {
	changed = keepFields(status, "conditions")
	for _, condition := range yamlnode.Items(yamlnode.Lookup(status, "conditions")) {
		changed = keepFields(condition, "type", "status", "reason", "message") || changed
	}
	return changed
}

// adaptFunction rewrites tag and configRef as the older fields that mean the same.
func adaptFunction(node *yaml.Node, directory string, files krm.Files) (changed bool, err error) {
	var declared v1alpha1.Function
	if err := node.Decode(&declared); err != nil {
		return false, err
	}
	if strings.TrimSpace(files[path.Join(directory, declared.ConfigPath)]) == "" && declared.ConfigPath != "" {
		return false, fmt.Errorf("configPath: the package has no file %q, or it is empty", declared.ConfigPath)
	}
	if declared.When != "" {
		return false, errors.New("when: conditions cannot be evaluated here; use selectors, or skip rendering with --no-render")
	}
	if declared.Tag != "" {
		if declared.Image == "" {
			return false, errors.New("tag: needs an image")
		}
		if !exactTag.MatchString(declared.Tag) {
			return false, fmt.Errorf("tag: the range %q needs the registry's list of tags; give one tag, or skip rendering with --no-render", declared.Tag)
		}
		name, _ := splitImage(declared.Image)
		setField(node, "image", yamledit.String(name+":"+declared.Tag))
	}
	if declared.ConfigRef != nil {
		if declared.ConfigPath != "" || len(declared.ConfigMap) > 0 {
			return false, errors.New("configRef: excludes configPath and configMap")
		}
		configPath, err := findConfig(*declared.ConfigRef, directory, files)
		if err != nil {
			return false, fmt.Errorf("configRef: %w", err)
		}
		setField(node, "configPath", yamledit.String(configPath))
	}
	return deleteFields(node, func(key string) bool { return key == "tag" || key == "when" || key == "configRef" }), nil
}

// findConfig returns the path, from directory, of the file that holds the referenced resource.
func findConfig(ref v1alpha1.ConfigReference, directory string, files krm.Files) (string, error) {
	resources, err := krm.Resources(files)
	if err != nil {
		return "", err
	}
	var found []string
	perFile := map[string]int{}
	for _, resource := range resources {
		perFile[resource.Path]++
		if packageOf(resource.Path, files) == directory && refersTo(ref, resource.Node) {
			found = append(found, resource.Path)
		}
	}
	switch {
	case len(found) == 0:
		return "", fmt.Errorf("the package has no %s named %q", ref.Kind, ref.Name)
	case len(found) > 1:
		return "", fmt.Errorf("%s %q matches several resources, in %s", ref.Kind, ref.Name, strings.Join(found, " and "))
	case perFile[found[0]] > 1:
		return "", fmt.Errorf("%s %q shares %s with other resources; give it a file of its own", ref.Kind, ref.Name, found[0])
	}
	return strings.TrimPrefix(found[0], directory+"/"), nil
}

func refersTo(ref v1alpha1.ConfigReference, node *yaml.RNode) bool {
	return ref.Kind == node.GetKind() && ref.Name == node.GetName() &&
		(ref.APIVersion == "" || ref.APIVersion == node.GetApiVersion()) &&
		(ref.Namespace == "" || ref.Namespace == node.GetNamespace())
}

// packageOf returns the folder of the package or subpackage that holds a file.
func packageOf(name string, files krm.Files) string {
	for directory := path.Dir(name); directory != "." && directory != "/"; directory = path.Dir(directory) {
		if _, ok := files[path.Join(directory, krm.KptfileName)]; ok {
			return directory
		}
	}
	return "."
}
