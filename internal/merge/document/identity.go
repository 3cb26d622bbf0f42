package document

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const mergeCommentPrefix = "kpt-merge:"

// Kind returns the document's kind, or "" if it is not KRM.
func (d *Document) Kind() string {
	if yamlnode.Text(d.Root(), "apiVersion") == "" {
		return ""
	}
	return yamlnode.Text(d.Root(), "kind")
}

// Name returns metadata.name.
func (d *Document) Name() string { return yamlnode.Text(d.Root(), "metadata", "name") }

// Namespace returns metadata.namespace.
func (d *Document) Namespace() string { return yamlnode.Text(d.Root(), "metadata", "namespace") }

// Annotation returns an annotation's value, or "".
func (d *Document) Annotation(key string) string {
	return yamlnode.Text(d.Root(), "metadata", "annotations", key)
}

// IsResource reports whether the document is a KRM resource with a name.
func (d *Document) IsResource() bool { return d.Kind() != "" && d.Name() != "" }

// IsKptfile reports whether the document is the Kptfile of the package or of a subpackage.
func (d *Document) IsKptfile() bool { return d != nil && path.Base(d.Path) == krm.KptfileName }

// IsContext reports whether the document is a package context.
func (d *Document) IsContext() bool { return d.Kind() == "ConfigMap" && d.Name() == kpt.ContextName }

// String names the document for people.
func (d *Document) String() string {
	if !d.IsResource() {
		return cmp.Or(d.Kind(), "document")
	}
	return d.Kind() + " " + strings.TrimPrefix(d.Namespace()+"/"+d.Name(), "/")
}

// GroupKind returns "group|Kind".
func (d *Document) GroupKind() string { return kpt.Group(d.Root()) + "|" + d.Kind() }

func (d *Document) identifier(namespace, name string) string {
	return d.GroupKind() + "|" + cmp.Or(namespace, "default") + "|" + name
}

// CurrentID identifies the resource by what it is called now.
func (d *Document) CurrentID() string { return d.identifier(d.Namespace(), d.Name()) }

// OriginID identifies the resource by what it was called when it was cloned.
func (d *Document) OriginID() string {
	if namespace, name, ok := d.mergeComment(); ok {
		return d.identifier(namespace, name)
	}
	if parts := strings.Split(d.Annotation(kpt.UpstreamIdentifier), "|"); len(parts) == 4 {
		return d.identifier(parts[2], parts[3])
	}
	return d.CurrentID()
}

func (d *Document) mergeComment() (namespace, name string, ok bool) {
	key := yamlnode.Key(d.Root(), "metadata")
	if key == nil {
		return "", "", false
	}
	_, id, _ := strings.Cut(key.LineComment, mergeCommentPrefix)
	return strings.Cut(strings.TrimSpace(id), "/")
}

// IsMergeComment reports whether a comment is the one by which kpt identifies a resource.
func IsMergeComment(comment string) bool { return strings.HasPrefix(comment, "# "+mergeCommentPrefix) }

// Stamp gives a resource the merge comment and the upstream identifier that a clone gives it.
// Porch's clone leaves a JSON file as it is.
func (d *Document) Stamp() {
	if !d.IsResource() || kpt.IsJSON(d.Path) {
		return
	}
	namespace, name, ok := d.mergeComment()
	if !ok {
		namespace, name = d.Namespace(), d.Name()
		key := yamlnode.Key(d.Root(), "metadata")
		key.HeadComment = strings.TrimSpace(key.HeadComment + "\n" + key.LineComment)
		key.LineComment = "# " + mergeCommentPrefix + " " + namespace + "/" + name
		yamlnode.Lookup(d.Root(), "metadata").Style = 0
	}
	if id := d.identifier(namespace, name); d.Annotation(kpt.UpstreamIdentifier) != id {
		quoted := yamledit.String(id)
		quoted.Style = yaml.SingleQuotedStyle // as kpt writes it
		yamlnode.Put(d.Root(), quoted, "metadata", "annotations", kpt.UpstreamIdentifier)
	}
}

// TakeIdentity gives d the merge comment and the upstream identifier of other, or its lack of them.
func (d *Document) TakeIdentity(other *Document) {
	mine, theirs := yamlnode.Key(d.Root(), "metadata"), yamlnode.Key(other.Root(), "metadata")
	if mine == nil || theirs == nil {
		return
	}
	mine.LineComment = theirs.LineComment
	d.Take(other, "metadata", "annotations", kpt.UpstreamIdentifier)
}

// Take gives d the value that other has at a path, or its lack of one. Either may be nil.
func (d *Document) Take(other *Document, path ...string) {
	yamlnode.Put(d.Root(), yamlnode.Copy(yamlnode.Lookup(other.Root(), path...)), path...)
}
