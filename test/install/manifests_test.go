// Package install tests the manifests under config/ as an operator uses them.
package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

const (
	root        = "../.."
	defaults    = "resources: [config/default]\n"
	withPublish = defaults + "components: [config/components/publish]\n"
)

// overlay returns a folder with a kustomization and a copy of config/ beside it.
func overlay(t *testing.T, kustomization string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "config"), os.DirFS(filepath.Join(root, "config"))))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o600))
	return dir
}

func build(t *testing.T, kustomization string) resmap.ResMap {
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), overlay(t, kustomization))
	require.NoError(t, err)
	return resources
}

// objects decodes the resources of some kinds, and refuses a field that T does not have.
func objects[T any](t *testing.T, resources resmap.ResMap, kinds ...string) []T {
	var decoded []T
	for _, resource := range resources.Resources() {
		if slices.Contains(kinds, resource.GetKind()) {
			var object T
			require.NoError(t, yaml.UnmarshalStrict([]byte(resource.MustYaml()), &object))
			decoded = append(decoded, object)
		}
	}
	require.NotEmpty(t, decoded, "no %v", kinds)
	return decoded
}

func controller(t *testing.T, resources resmap.ResMap) corev1.Container {
	return objects[appsv1.Deployment](t, resources, "Deployment")[0].Spec.Template.Spec.Containers[0]
}

// rights returns the sorted verbs that all roles grant, by "resource.group" and any names.
func rights(t *testing.T, resources resmap.ResMap) map[string]string {
	granted := map[string]string{}
	for _, role := range objects[rbacv1.ClusterRole](t, resources, "ClusterRole", "Role") {
		for _, rule := range role.Rules {
			require.Empty(t, rule.NonResourceURLs)
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					key := strings.Join(append([]string{strings.TrimSuffix(resource+"."+group, ".")}, rule.ResourceNames...), " ")
					granted[key] = strings.Join(slices.Sorted(slices.Values(append(strings.Fields(granted[key]), rule.Verbs...))), " ")
				}
			}
		}
	}
	return granted
}

// A new right is a decision: this list makes it show in review.
func TestRolesGrantExactlyThis(t *testing.T) {
	const crds = "packagevariants.config.porch.kpt.dev packagevariantsets.config.porch.kpt.dev"
	assert.Equal(t, map[string]string{
		"packagevariants.config.porch.kpt.dev":           "create delete get list patch watch",
		"packagevariants/status.config.porch.kpt.dev":    "patch",
		"packagevariantsets.config.porch.kpt.dev":        "get list watch",
		"packagevariantsets/status.config.porch.kpt.dev": "patch",
		"releasesnapshots.config.porch.kpt.dev":          "create delete get list patch",
		"repositories.config.porch.kpt.dev":              "get list watch",
		"packagerevisions.porch.kpt.dev":                 "create delete get list patch watch",
		"packagerevisionresources.porch.kpt.dev":         "get patch",

		"namespaces":           "get",
		"configmaps":           "get list watch",
		"events":               "create patch",
		"events.events.k8s.io": "create patch",

		"customresourcedefinitions.apiextensions.k8s.io " + crds: "get list watch",
		"leases.coordination.k8s.io":                             "create",
		"leases.coordination.k8s.io pkgvar-controller":           "get update",
	}, rights(t, build(t, defaults)))
}

func TestRolesForPeopleGrantExactlyThis(t *testing.T) {
	want := map[string]string{
		"packagevariants.config.porch.kpt.dev":    "get list watch",
		"packagevariantsets.config.porch.kpt.dev": "get list watch",
		"repositories.config.porch.kpt.dev":       "get list watch",
		"packagerevisions.porch.kpt.dev":          "get list watch",
		"packagerevisionresources.porch.kpt.dev":  "get",
	}
	only := func(role string) resmap.ResMap {
		resources := build(t, "resources: [config/people]\n")
		for _, resource := range resources.Resources() {
			require.Equal(t, "ClusterRole", resource.GetKind(), "nobody is bound")
			if resource.GetName() != role {
				require.NoError(t, resources.Remove(resource.CurId()))
			}
		}
		return resources
	}
	assert.Equal(t, want, rights(t, only("pkgvar-viewer")))
	want["packagerevisions.porch.kpt.dev"] = "create delete get list patch watch"
	want["packagerevisions/approval.porch.kpt.dev"] = "patch"
	assert.Equal(t, want, rights(t, only("pkgvar-approver")))
	want["packagerevisionresources.porch.kpt.dev"] = "get patch"
	want["packagevariants.config.porch.kpt.dev"], want["packagevariantsets.config.porch.kpt.dev"] = "get list patch watch", "get list patch watch"
	assert.Equal(t, want, rights(t, only("pkgvar-operator")))
}

func TestPublishAddsOneRightAndOneFlag(t *testing.T) {
	plain, publishing := build(t, defaults), build(t, withPublish)
	want := rights(t, plain)
	want["packagerevisions/approval.porch.kpt.dev"] = "patch"
	assert.Equal(t, want, rights(t, publishing))
	assert.NotContains(t, controller(t, plain).Args, "--allow-publish")
	assert.Equal(t, append(controller(t, plain).Args, "--allow-publish"), controller(t, publishing).Args)
}

func TestDeploymentIsFitForProduction(t *testing.T) {
	container := controller(t, build(t, defaults))
	ports := map[string]int32{}
	for _, port := range container.Ports {
		ports[port.Name] = port.ContainerPort
	}
	assert.Equal(t, map[string]int32{"metrics": 8080, "probes": 8081}, ports)
	assert.Equal(t, []string{"--leader-elect", "--metrics-bind-address=:8080", "--health-probe-bind-address=:8081"}, container.Args)
	for path, probe := range map[string]*corev1.Probe{"/healthz": container.LivenessProbe, "/readyz": container.ReadinessProbe} {
		assert.Equal(t, path, probe.HTTPGet.Path)
		assert.Equal(t, "probes", probe.HTTPGet.Port.StrVal)
	}
	assert.Positive(t, container.Resources.Requests.Cpu().MilliValue())
	assert.Positive(t, container.Resources.Requests.Memory().Value())
}

func TestASecondInstanceHasItsOwnBindings(t *testing.T) {
	resources := build(t, withPublish+"namespace: pkgvar-edge\nnameSuffix: -edge\n")
	account := objects[appsv1.Deployment](t, resources, "Deployment")[0].Spec.Template.Spec.ServiceAccountName
	for _, binding := range objects[rbacv1.RoleBinding](t, resources, "ClusterRoleBinding", "RoleBinding") {
		assert.True(t, strings.HasSuffix(binding.Name, "-edge"), binding.Name)
		assert.Equal(t, binding.Name, binding.RoleRef.Name)
		assert.Equal(t, []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "pkgvar-edge", Name: account}}, binding.Subjects)
	}
}

func TestTheMonitorFindsTheMetricsPort(t *testing.T) {
	type podMonitor struct {
		metav1.PartialObjectMetadata `json:",inline"`

		Spec struct {
			Selector            metav1.LabelSelector
			PodMetricsEndpoints []struct{ Port string }
		}
	}
	resources := build(t, "resources: [config/default, config/prometheus]\n")
	monitor, deployment := objects[podMonitor](t, resources, "PodMonitor")[0], objects[appsv1.Deployment](t, resources, "Deployment")[0]
	assert.Equal(t, deployment.Namespace, monitor.Namespace)
	assert.Equal(t, deployment.Spec.Selector, &monitor.Spec.Selector)
	assert.Contains(t, controller(t, resources).Ports, corev1.ContainerPort{Name: monitor.Spec.PodMetricsEndpoints[0].Port, ContainerPort: 8080})
}
