package mutate_test

import (
	"fmt"
	"log"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const exampleKptfile = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
pipeline:
  mutators:
  - image: set-labels:v0.2 # the blueprint's own
`

func exampleVariant(spec string) *v1alpha1.PackageVariant {
	variant := &v1alpha1.PackageVariant{}
	variant.Name = "edge-web"
	const packages = "upstream: {repo: catalog, package: web}\ndownstream: {repo: edge, package: web}\n"
	if err := k8syaml.UnmarshalStrict([]byte(packages+spec), &variant.Spec); err != nil {
		log.Fatal(err)
	}
	return variant
}

// A variant's functions go before the blueprint's, and applying it again changes nothing.
func ExampleApply() {
	variant := exampleVariant(`
pipeline:
  mutators:
  - {name: ns, image: "set-namespace:v0.4.1", configMap: {namespace: edge}}
`)
	result, err := mutate.Apply(krm.Files{"Kptfile": exampleKptfile}, variant, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Files["Kptfile"])

	again, err := mutate.Apply(result.Files, variant, nil)
	fmt.Println(len(again.Changes), err)
	// Output:
	// apiVersion: kpt.dev/v1
	// kind: Kptfile
	// metadata:
	//   name: web
	// pipeline:
	//   mutators:
	//   - image: set-namespace:v0.4.1
	//     configMap:
	//       namespace: edge
	//     name: PackageVariant.edge-web.ns.0
	//   - image: set-labels:v0.2 # the blueprint's own
	// 0 <nil>
}

// configMaps stands in for the variant's namespace.
type configMaps map[string]string

func (c configMaps) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	if text, found := c[ref.Name]; found && ref.Kind == "ConfigMap" {
		return yaml.Parse(text)
	}
	return nil, nil
}

// Sources supplies the objects that a variant injects.
func ExampleSources() {
	files := krm.Files{"Kptfile": exampleKptfile, "site.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: site
  annotations:
    kpt.dev/config-injection: required
data:
  region: unset
`}
	sources := configMaps{"east": "{apiVersion: v1, kind: ConfigMap, metadata: {name: east}, data: {region: us-east1}}"}
	result, err := mutate.Apply(files, exampleVariant("injectors: [{name: east}]"), sources)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(yaml.MustParse(result.Files["site.yaml"]).GetDataMap()["region"])
	// Output: us-east1
}

func ExampleValidate() {
	for _, mistake := range mutate.Validate(exampleVariant("pipeline: {mutators: [{name: ns}]}")) {
		fmt.Println(mistake.Field)
	}
	// Output: spec.pipeline.mutators[0].image
}
