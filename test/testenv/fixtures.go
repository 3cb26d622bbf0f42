package testenv

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// AppFile is the path of the App in the package that Begin releases.
const AppFile = "app.yaml"

const (
	catalog           = "ghcr.io/kptdev/krm-functions-catalog/"
	setNamespaceImage = "set-namespace:v0.4.1"
	starlarkImage     = "starlark:v0.4.3"
)

// SetNamespace returns a function that moves every resource to a namespace.
func SetNamespace(namespace string) v1alpha1.Function {
	return v1alpha1.Function{Image: catalog + setNamespaceImage, ConfigMap: map[string]string{"namespace": namespace}}
}

// Starlark returns a function that runs a script.
func Starlark(source string) v1alpha1.Function {
	return v1alpha1.Function{Image: catalog + starlarkImage, ConfigMap: map[string]string{"source": source}}
}

// Noop returns a function that changes nothing, and that its tag tells from others.
func Noop(tag string) v1alpha1.Function {
	return Starlark("x = '" + tag + "'")
}

// Mutators returns a pipeline of mutators.
func Mutators(functions ...v1alpha1.Function) *v1alpha1.Pipeline {
	return &v1alpha1.Pipeline{Mutators: functions}
}

// Kptfile returns the text of a Kptfile with these mutators.
func Kptfile(mutators ...v1alpha1.Function) string {
	const text = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: app
  annotations:
    config.kubernetes.io/local-config: "true"
info:
  description: an app
`
	if len(mutators) == 0 {
		return text
	}
	return text + section("pipeline", Mutators(mutators...))
}

// ConfigMap returns the text of a ConfigMap in the namespace "base".
func ConfigMap(name string, data map[string]string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: base\n%s", name, section("data", data))
}

// App returns the text of the ConfigMap "app".
func App(version, size string) string {
	return ConfigMap("app", map[string]string{"version": version, "size": size})
}

// CloneTask returns the task that clones the named revision.
func CloneTask(source string) porch.Task {
	return porch.Task{Type: porch.TaskClone, Clone: &porch.CloneTask{Upstream: porch.CloneSource{Ref: &porch.RevisionRef{Name: source}}}}
}

// EditTask returns the task that opens a draft from the named revision.
func EditTask(source string) porch.Task {
	return porch.Task{Type: porch.TaskEdit, Edit: &porch.EditTask{Source: &porch.RevisionRef{Name: source}}}
}

func section[T any](key string, value T) string {
	text, err := yaml.Marshal(map[string]T{key: value})
	if err != nil {
		panic(err) // The fixtures hold only strings.
	}
	return string(text)
}
