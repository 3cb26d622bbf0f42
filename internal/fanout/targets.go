package fanout

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// target is a listed repository and package, or a selected object.
type target struct {
	defaults v1alpha1.Downstream
	kind     string
	object   *object
}

// String names the target in messages and on its child.
func (t target) String() string {
	if t.object == nil {
		return t.defaults.Repo + "/" + t.defaults.Package
	}
	return t.kind + " " + t.object.Name
}

func (t target) variable() any {
	if t.object == nil {
		return map[string]string{"repo": t.defaults.Repo, "package": t.defaults.Package}
	}
	return t.object.variable()
}

func (e *entry) targets(in Inputs, withContent bool, upstreamPackage string) ([]target, error) {
	if len(e.invalid) > 0 {
		return nil, &InvalidError{Mistakes: e.invalid}
	}
	var targets []target
	for _, repository := range e.listed {
		packages := repository.PackageNames
		if len(packages) == 0 {
			packages = []string{upstreamPackage}
		}
		for _, name := range packages {
			targets = append(targets, target{defaults: v1alpha1.Downstream{Repo: repository.Name, Package: name}})
		}
	}
	if e.selector == nil {
		return targets, nil
	}
	listed, err := in.list(e.selector.kind, withContent)
	if err != nil {
		return nil, err
	}
	for i := range listed.objects {
		if object := &listed.objects[i]; e.selector.matches(object.ObjectMeta) {
			targets = append(targets, target{v1alpha1.Downstream{Repo: object.Name, Package: upstreamPackage}, e.selector.kind.Kind, object})
		}
	}
	slices.SortFunc(targets, func(a, b target) int { return cmp.Compare(a.object.Name, b.object.Name) })
	return targets, nil
}

func (s *selector) matches(object *metav1.ObjectMeta) bool {
	return (s.name == "" || s.name == object.Name) && s.labels.Matches(labels.Set(object.Labels))
}

func (s *selector) digest() string {
	return digest(s.kind.GroupKind().String(), s.name, s.labels.String())
}

// repositories finds Repositories by name.
type repositories struct {
	byName map[string]*object
	assume bool
}

func listRepositories(in Inputs, withContent bool) (repositories, error) {
	listed, err := in.list(RepositoryKind, withContent)
	return repositories{listed.byName, in.AssumeRepositories}, err
}

func (r repositories) get(name string) (*object, error) {
	if repository := r.byName[name]; repository != nil {
		return repository, nil
	}
	if r.assume {
		return &object{ObjectMeta: &metav1.ObjectMeta{Name: name}}, nil
	}
	return nil, fmt.Errorf("there is no Repository %q in the set's namespace", name)
}
