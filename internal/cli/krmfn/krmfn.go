// Package krmfn applies a variant's mutations as a KRM function.
package krmfn

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Run reads a ResourceList and writes it with the changes of the variant that is its
// functionConfig. On a failure it writes the items as they were, with an error result.
func Run(in io.Reader, out io.Writer, objects *manifests.Inputs) error {
	data, err := io.ReadAll(io.LimitReader(in, krm.MaxPackageBytes+1))
	if err != nil {
		return err
	}
	if err := checkList(data); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return fn.Execute(fn.ResourceListProcessorFunc(func(list *fn.ResourceList) (bool, error) {
		err := process(list, objects)
		list.LogResult(err)
		return err == nil, err
	}), bytes.NewReader(data), out)
}

// checkList gives the errors that the SDK lacks, and keeps runaway YAML from it.
func checkList(data []byte) error {
	if len(data) > krm.MaxPackageBytes {
		return fmt.Errorf("larger than %d MiB", krm.MaxPackageBytes>>20)
	}
	documents, err := yamledit.Parse(string(data))
	switch {
	case err != nil:
		return err
	case len(documents) != 1 || yamlnode.Text(documents[0], yaml.KindField) != kio.ResourceListKind:
		return errors.New("not a ResourceList; this command is for kpt fn eval and kustomize, and 'pkgvar mutate' works on a folder")
	case yamlnode.IsEmpty(yamlnode.Lookup(documents[0], "functionConfig")):
		return errors.New("no functionConfig; it must be a PackageVariant")
	}
	return nil
}

func process(list *fn.ResourceList, objects *manifests.Inputs) error {
	variant, err := readVariant(list.FunctionConfig)
	if err != nil {
		return err
	}
	pkg, err := newPackage(list.Items)
	if err != nil {
		return err
	}
	result, err := mutate.Apply(pkg.files, variant, sources{objects.Sources(variant.Namespace), pkg})
	if err != nil {
		return err
	}
	if !pkg.hasKptfile {
		if err := checkNothingIsLost(result.Files[krm.KptfileName]); err != nil {
			return err
		}
	}
	items, err := pkg.itemsOf(result.Files)
	if err != nil {
		return err
	}
	for _, change := range result.Changes {
		list.Results.Infof("%s", change)
	}
	list.Items = items
	return nil
}

func readVariant(config *fn.KubeObject) (*v1alpha1.PackageVariant, error) {
	inputs, err := manifests.Load([]string{"-"}, bytes.NewReader(config.Bytes()))
	if mistakes, ok := errors.AsType[manifests.Mistakes](err); ok {
		// The lines of the user's file do not reach a function.
		var problems []error
		for _, mistake := range mistakes {
			problems = append(problems, fmt.Errorf("functionConfig: %s", mistake.Problem()))
		}
		return nil, errors.Join(problems...)
	}
	if len(inputs.Variants) != 1 {
		return nil, fmt.Errorf("functionConfig: must be a PackageVariant, not a %s", config.GetKind())
	}
	return inputs.Variants[0].PackageVariant, nil
}

// checkNothingIsLost looks at the Kptfile that stood in for a missing one, as under kustomize.
func checkNothingIsLost(text string) error {
	standIn, err := kptfile.Parse(text)
	if err != nil {
		return err
	}
	if len(standIn.Mutators)+len(standIn.Validators) > 0 {
		return errors.New("spec.pipeline: the items have no Kptfile to add functions to")
	}
	if unmet := standIn.UnmetGates(); len(unmet) > 0 {
		return fmt.Errorf("%s is required, and the items have no Kptfile whose gate could hold them back: %s", unmet[0], standIn.Condition(unmet[0]).Message)
	}
	return nil
}

// sources finds an object in the files of -f, or else among the items.
type sources struct {
	files mutate.Sources
	pkg   *itemPackage
}

func (s sources) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	if object, err := s.files.Get(ref); object != nil || err != nil {
		return object, err
	}
	var found *yaml.RNode
	for _, item := range s.pkg.items {
		_, isPoint := item.bare.GetAnnotations()[v1alpha1.InjectionAnnotation]
		if isPoint || item.id.apiVersion != ref.APIVersion || item.id.kind != ref.Kind || item.id.name != ref.Name {
			continue
		}
		if found != nil {
			return nil, errors.New("several items have that name; give the object with -f")
		}
		found = item.bare
	}
	return found, nil
}
