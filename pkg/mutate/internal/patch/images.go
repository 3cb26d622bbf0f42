package patch

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// kustomize's filter cannot tell whether an entry matched, so its rules are repeated here.

const (
	wildcard     = "/*"
	tagAndDigest = `(:[a-zA-Z0-9_.{}-]*)?(@[a-zA-Z0-9]+([.+_-][a-zA-Z0-9]+)*:[a-zA-Z0-9_.{}-]*)?$`
)

// podSpecs are the places whose volumes may be images.
var podSpecs = [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}}

// ImageSetter applies one entry of spec.images.
type ImageSetter struct {
	entry   v1alpha1.Image
	pattern *regexp.Regexp
}

// NewImageSetter checks an entry.
func NewImageSetter(entry v1alpha1.Image) (*ImageSetter, error) {
	prefix, isWildcard := strings.CutSuffix(entry.Name, wildcard)
	switch {
	case prefix == "":
		return nil, errors.New("name is required")
	case entry.NewName+entry.NewTag+entry.Digest == "":
		return nil, errors.New("give newName, newTag or digest")
	case entry.NewName != "" && isWildcard != strings.HasSuffix(entry.NewName, wildcard):
		return nil, errors.New("name and newName must both end in /*, or neither")
	}
	expression := "^" + entry.Name + tagAndDigest
	if isWildcard {
		expression = "^" + regexp.QuoteMeta(prefix+"/")
	}
	pattern, err := regexp.Compile(expression)
	return &ImageSetter{entry, pattern}, err
}

// Set returns a resource with its images changed, or nil if it uses none that the entry names.
func (s *ImageSetter) Set(resource *yaml.Node) *yaml.Node {
	matches := func(image *yaml.Node) bool { return s.pattern.MatchString(image.Value) }
	if !slices.ContainsFunc(images(resource), matches) {
		return nil
	}
	resource = yamlnode.Copy(resource)
	for _, image := range images(resource) {
		if matches(image) {
			value := yamledit.String(s.changed(image.Value))
			image.Tag, image.Value, image.Style = value.Tag, value.Value, cmp.Or(image.Style, value.Style)
		}
	}
	return resource
}

// HasSet reports whether a resource uses an image with the entry's new name.
func (s *ImageSetter) HasSet(resource *yaml.Node) bool {
	return slices.ContainsFunc(images(resource), func(image *yaml.Node) bool {
		name, _, _ := split(image.Value)
		prefix, isWildcard := strings.CutSuffix(s.entry.NewName, "*")
		return name == s.entry.NewName || isWildcard && strings.HasPrefix(name, prefix)
	})
}

func (s *ImageSetter) changed(image string) string {
	name, tag, digest := split(image)
	if prefix, isWildcard := strings.CutSuffix(s.entry.NewName, wildcard); isWildcard {
		name = prefix + strings.TrimPrefix(name, strings.TrimSuffix(s.entry.Name, wildcard))
	} else {
		name = cmp.Or(s.entry.NewName, name)
	}
	if s.entry.NewTag+s.entry.Digest != "" {
		tag, digest = s.entry.NewTag, s.entry.Digest
	}
	if tag != "" {
		name += ":" + tag
	}
	if digest != "" {
		name += "@" + digest
	}
	return name
}

func split(image string) (name, tag, digest string) {
	name, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name, tag = name[:colon], name[colon+1:]
	}
	return name, tag, digest
}

// images returns the scalars that name the image of a container, at any depth, or of a volume.
func images(resource *yaml.Node) (found []*yaml.Node) {
	if yamlnode.Text(resource, "kind") == "CustomResourceDefinition" {
		return nil
	}
	collect := func(list *yaml.Node, path ...string) {
		for _, item := range yamlnode.Items(list) {
			if yamlnode.Text(item, path...) != "" {
				found = append(found, yamlnode.Lookup(item, path...))
			}
		}
	}
	yamlnode.Walk(resource, func(n *yaml.Node) {
		if yamlnode.IsMap(n) {
			collect(yamlnode.Lookup(n, "containers"), "image")
			collect(yamlnode.Lookup(n, "initContainers"), "image")
		}
	})
	for _, path := range podSpecs {
		collect(yamlnode.Lookup(yamlnode.Lookup(resource, path...), "volumes"), "image", "reference")
	}
	return found
}
