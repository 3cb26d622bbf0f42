package krm_test

import (
	"fmt"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Packages are compared by meaning, as Porch reformats what it stores.
func ExampleEqual() {
	flow := krm.Files{"app.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}}\n"}
	block := krm.Files{"app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\n"}
	renamed := krm.Files{"app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n"}
	fmt.Println(krm.Equal(flow, block), krm.Equal(block, renamed))
	// Output: true false
}
