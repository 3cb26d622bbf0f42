// Package manifests reads what -f names: variants, sets, repositories and the objects they refer to.
package manifests

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Inputs is what the files hold. Once read, it is safe for concurrent use.
type Inputs struct {
	// Variants and Sets are in the order of the input. Each carries its own mistakes.
	Variants []*Variant
	Sets     []*Set
	// Unreadable are the mistakes that belong to no variant or set, and so may affect any.
	Unreadable Mistakes

	repositories map[objectKey]*porch.Repository
	objects      map[objectKey][]document
	// localObjects are marked local-config. They never reach a cluster, so any other object of their name wins.
	localObjects map[objectKey][]document
	claims       map[objectKey]claim
}

// Variant is a PackageVariant from a file, or one that a set produces.
type Variant struct {
	*v1alpha1.PackageVariant
	Position Position
	// Set is the set that produced the variant, or nil.
	Set *Set
	// TargetFile has the object that the set selected, or is "".
	TargetFile string
	Mistakes   Mistakes

	// places are those of the set's targets.
	places fanout.Places
}

// Place returns the wave and the labels that people choose the variant by. Its wave is 0 unless its set has a rollout.
func (v *Variant) Place() fanout.Place { return v.places.Of(v.PackageVariant) }

// Set is a PackageVariantSet from a file.
type Set struct {
	*v1alpha2.PackageVariantSet
	Mistakes Mistakes

	source document
}

// claim is the first use of a name, and where to report a second one.
type claim struct {
	position Position
	mistakes *Mistakes
}

// Load reads files, folders, and stdin for "-". The error is Mistakes, with everything that
// shows before sets are expanded. The Inputs are never nil.
func Load(paths []string, stdin io.Reader) (*Inputs, error) {
	inputs := Read(paths, stdin)
	mistakes := slices.Clone(inputs.Unreadable)
	for _, variant := range inputs.Variants {
		mistakes = append(mistakes, variant.Mistakes...)
	}
	for _, set := range inputs.Sets {
		mistakes = append(mistakes, set.Mistakes...)
	}
	return inputs, mistakes.Err()
}

// Read is Load for a caller that goes on with the good variants. In a folder it reads the files
// *.yaml, *.yml and *.json at any depth, apart from hidden ones and the subfolders in skip.
func Read(paths []string, stdin io.Reader, skip ...string) *Inputs {
	inputs := newInputs()
	files := reader{inputs: inputs, stdin: stdin, seen: map[string]bool{}}
	for _, dir := range skip {
		if info, err := os.Stat(dir); err == nil {
			files.skip = append(files.skip, info)
		}
	}
	for _, path := range paths {
		files.readPath(path)
	}
	for _, variant := range inputs.Variants {
		inputs.checkSources(variant)
	}
	return inputs
}

func newInputs() *Inputs {
	return &Inputs{
		repositories: map[objectKey]*porch.Repository{},
		objects:      map[objectKey][]document{},
		localObjects: map[objectKey][]document{},
		claims:       map[objectKey]claim{},
	}
}

// ID returns "namespace/name". An object with no namespace is in default.
func ID(object metav1.Object) string {
	return namespaceOrDefault(object.GetNamespace()) + "/" + object.GetName()
}

// SetNamespace puts the variants and sets that name no namespace in this one, as kubectl would.
func (in *Inputs) SetNamespace(namespace string) {
	for _, variant := range in.Variants {
		variant.Namespace = cmp.Or(variant.Namespace, namespace)
	}
	for _, set := range in.Sets {
		set.Namespace = cmp.Or(set.Namespace, namespace)
	}
}

func namespaceOrDefault(namespace string) string {
	return cmp.Or(namespace, metav1.NamespaceDefault)
}

func (in *Inputs) addVariant(doc document) {
	variant := &Variant{PackageVariant: &v1alpha1.PackageVariant{}, Position: doc.Position}
	variant.Mistakes = doc.decodeStrictly(variant.PackageVariant, func() field.ErrorList { return mutate.Validate(variant.PackageVariant) })
	in.claim(doc, v1alpha1.Kind, namespaceOrDefault(variant.Namespace), &variant.Mistakes)
	in.Variants = append(in.Variants, variant)
}

func (in *Inputs) addSet(doc document) {
	set := &Set{PackageVariantSet: &v1alpha2.PackageVariantSet{}, source: doc}
	set.Mistakes = doc.decodeStrictly(set.PackageVariantSet, func() field.ErrorList { return fanout.Validate(set.PackageVariantSet) })
	in.claim(doc, v1alpha2.Kind, namespaceOrDefault(set.Namespace), &set.Mistakes)
	in.Sets = append(in.Sets, set)
}

func (in *Inputs) addRepository(doc document) {
	repository := &porch.Repository{}
	mistakes := doc.decodeWith(decoder{file: doc.File, partial: true}, repository, func() field.ErrorList {
		if repository.Name == "" {
			return field.ErrorList{field.Required(field.NewPath("metadata", "name"), "")}
		}
		return nil
	})
	in.Unreadable = append(in.Unreadable, mistakes...)
	key := objectKey{namespace: repository.Namespace, name: repository.Name}
	if !isLocalConfig(doc.node) {
		in.claim(doc, repositoryKind, repository.Namespace, &in.Unreadable)
	} else if in.repositories[key] != nil {
		return
	}
	in.repositories[key] = repository
}

// claim reports a name that is used twice to both users, since neither is the right one.
func (in *Inputs) claim(doc document, kind, namespace string, mistakes *Mistakes) {
	key := objectKey{kind: kind, namespace: namespace, name: yamlnode.Text(doc.node, "metadata", "name")}
	here := Position{doc.File, lineOf(doc.node, "metadata.name")}
	first, taken := in.claims[key]
	if !taken || key.name == "" {
		in.claims[key] = claim{here, mistakes}
		return
	}
	twice := Mistake{here, "metadata.name", fmt.Sprintf("%s %q is already defined at %s", kind, key.name, first.position)}
	*mistakes = append(*mistakes, twice)
	*first.mistakes = append(*first.mistakes, twice)
}

// decodeWith fills object, and returns the mistakes of form together with those that validate finds.
func (d document) decodeWith(form decoder, object metav1.Object, validate func() field.ErrorList) Mistakes {
	form.decode(d.node, reflect.ValueOf(object).Elem(), nil)
	mistakes := append(form.mistakes, d.checkType()...)
	return append(mistakes, d.locate(validate(), mistakes)...)
}

// decodeStrictly also refuses every unknown field, and metadata that a cluster would refuse.
func (d document) decodeStrictly(object metav1.Object, validate func() field.ErrorList) Mistakes {
	mistakes := d.decodeWith(decoder{file: d.File}, object, validate)

	meta := metav1.ObjectMeta{
		Name: object.GetName(), Namespace: namespaceOrDefault(object.GetNamespace()),
		Labels: object.GetLabels(), Annotations: object.GetAnnotations(),
	}
	errs := validation.ValidateObjectMeta(&meta, true, validation.NameIsDNSSubdomain, field.NewPath("metadata"))
	return append(mistakes, d.locate(errs, mistakes)...)
}
