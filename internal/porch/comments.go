package porch

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/comments"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// yttMark, anywhere in a resource, makes Porch take it for a ytt template and leave its comments alone.
const yttMark = "#!"

// keepingComments returns files in a form that v1alpha1 stores with the comments that they have.
//
// Porch copies the comments of a draft's resources onto those that replace them, list items by position.
// That would bring back a setter that upstream removed, or put one on another container's image. A resource
// in that danger gets yttMark as the value of an annotation which Porch drops before it stores anything.
func keepingComments(stored, files krm.Files) krm.Files {
	replaced := resourcesOf(changedFiles(stored, files), hasOwnComments)
	if len(replaced) == 0 {
		return files
	}
	marked := files.Clone()
	for _, resource := range resourcesOf(changedFiles(files, stored), func(string) bool { return true }) {
		if !slices.ContainsFunc(replaced, func(old krm.Resource) bool { return wouldCopyComments(old.Node, resource.Node) }) {
			continue
		}
		text, err := yamledit.Edit(marked[resource.Path], func(f *yamledit.File) error {
			return f.Set(resource.Index, []string{"metadata", "annotations", kioutil.SeqIndentAnnotation}, yamledit.String(yttMark))
		})
		// Annotations that are shared through an alias cannot be marked, and are written as they are.
		if err == nil {
			marked[resource.Path] = text
		}
	}
	return marked
}

func changedFiles(files, other krm.Files) krm.Files {
	changed := krm.Files{}
	for name, text := range files {
		if text != other[name] && name != krm.KptfileName && kpt.IsYAML(name) {
			changed[name] = text
		}
	}
	return changed
}

// hasOwnComments overlooks the identity that every cloned resource has.
func hasOwnComments(text string) bool {
	return strings.Count(text, "#") > strings.Count(text, "# kpt-merge:")
}

// resourcesOf skips a file that does not parse, which Porch refuses in its own words.
func resourcesOf(files krm.Files, chosen func(text string) bool) (all []krm.Resource) {
	for name, text := range files {
		if chosen(text) {
			resources, _ := krm.Resources(krm.Files{name: text})
			all = append(all, resources...)
		}
	}
	return all
}

func wouldCopyComments(from, to *yaml.RNode) bool {
	if from.GetName() != to.GetName() || from.GetKind() != to.GetKind() || from.GetNamespace() != to.GetNamespace() || from.GetApiVersion() != to.GetApiVersion() {
		return false
	}
	copied := to.Copy()
	return comments.CopyComments(from, copied) != nil || !slices.Equal(yamlnode.Comments(copied.YNode()), yamlnode.Comments(to.YNode()))
}
