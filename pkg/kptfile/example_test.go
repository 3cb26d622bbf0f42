package kptfile_test

import (
	"fmt"
	"log"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

func ExampleParse() {
	parsed, err := kptfile.Parse(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
info:
  readinessGates:
  - conditionType: reviewed
pipeline:
  mutators:
  - image: set-namespace:v0.4.1
    configMap: {namespace: edge}
`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parsed.Mutators[0].ConfigMap["namespace"], parsed.UnmetGates())
	// Output: edge [reviewed]
}
