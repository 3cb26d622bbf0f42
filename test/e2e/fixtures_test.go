package e2e

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// annotated adds an annotation to the text of a testenv.ConfigMap.
func annotated(configMap, key, value string) string {
	return strings.Replace(configMap, "metadata:\n", "metadata:\n  annotations:\n    "+key+": \""+value+"\"\n", 1)
}

func packageContext(values data) string {
	values["name"] = "example"
	return annotated(testenv.ConfigMap("kptfile.kpt.dev", values), "config.kubernetes.io/local-config", "true")
}

// point returns a ConfigMap that is a "required" or "optional" injection point.
func point(name, mode string) string {
	return annotated(testenv.ConfigMap(name, data{"url": "default"}), v1alpha1.InjectionAnnotation, mode)
}

// pointOf returns a required injection point of any kind, named "point".
func pointOf(apiVersion, kind string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: point\n  annotations:\n    %s: required\nspec:\n  url: default\n",
		apiVersion, kind, v1alpha1.InjectionAnnotation)
}

func injecting(source string) Spec {
	return Spec{Injectors: []v1alpha1.Injector{{Name: source}}}
}

func named(name string, function v1alpha1.Function) v1alpha1.Function {
	function.Name = name
	return function
}

// movingTo returns a spec whose one function moves the package to a namespace.
func movingTo(namespace string) Spec {
	return Spec{Pipeline: testenv.Mutators(testenv.SetNamespace(namespace))}
}

// moveTo is the change that makes a spec movingTo a namespace.
func moveTo(namespace string) func(*Spec) {
	return func(spec *Spec) { spec.Pipeline = movingTo(namespace).Pipeline }
}

// useRelease is the change that picks another workspace of the upstream.
func useRelease(workspace string) func(*Spec) {
	return func(spec *Spec) { spec.Upstream.WorkspaceName = workspace }
}

func releaseApp(s *Space, workspace, version, size string) {
	s.Release(workspace, Files{appFile: testenv.App(version, size)})
}

// editSize changes the App in the newest revision, as a person does.
func editSize(s *Space, size string) {
	s.Edit(s.Newest().Name, func(files Files) {
		require.Contains(s, files[appFile], "size: s\n")
		files[appFile] = strings.Replace(files[appFile], "size: s\n", "size: "+size+"\n", 1)
	})
}

// The functions below read the newest revision, for testenv.Expect.

func app(s *Space) data { return s.Doc(appFile).GetDataMap() }

func appVersion(s *Space) string { return app(s)["version"] }

func appNamespace(s *Space) string { return s.Doc(appFile).GetNamespace() }

func dataOf(path string) func(*Space) data {
	return func(s *Space) data { return s.Doc(path).GetDataMap() }
}

func newestFiles(s *Space) []string { return s.Files(s.Newest().Name).Paths() }

func mutatorNames(s *Space) []string { return namesOf(s.Pipeline().Mutators) }

func namesOf(functions []v1alpha1.Function) []string {
	var names []string
	for _, function := range functions {
		names = append(names, function.Name)
	}
	return names
}

func publishable(s *Space) bool { return testenv.Publishable(s.Newest()) }

// owners returns the controller of each revision, or "" for one that has none.
func owners(s *Space) []string {
	var names []string
	for _, revision := range s.Revisions() {
		name := ""
		if owner := metav1.GetControllerOf(&revision); owner != nil {
			name = owner.Name
		}
		names = append(names, name)
	}
	return names
}

func conditionOf(revision *porch.PackageRevision, conditionType string) porch.Condition {
	for _, condition := range revision.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return porch.Condition{}
}

// remove deletes a variant and waits until it is gone.
func remove(s *Space, name string) {
	s.Delete(s.Variant(name))
	s.Eventually(func(s *Space) { require.NotContains(s, s.Variants(), name) })
}
