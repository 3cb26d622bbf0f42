package gitops_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const enforce = "pod-security.kubernetes.io/enforce"

// buildOverlay builds a folder of the sample with kustomize. It leaves out the two cluster-wide
// objects, which sharedController has applied for all tests.
func buildOverlay(t *testing.T, overlay string) string {
	t.Helper()
	built, err := env.Kubectl("", "kustomize", sample("tenants/"+overlay))
	require.NoError(t, err, built)
	objects, err := kio.FromBytes([]byte(built))
	require.NoError(t, err)
	namespaced := slices.DeleteFunc(slices.Clone(objects), func(object *yaml.RNode) bool {
		return object.GetKind() == "CustomResourceDefinition" || object.GetKind() == "ClusterRole"
	})
	require.Len(t, namespaced, len(objects)-2)
	text, err := kio.StringAll(namespaced)
	require.NoError(t, err)
	return text
}

// beginTenant follows the guide up to the creation of a Profile, and returns the tenant's package.
func beginTenant(t *testing.T, overlay, tenant, mode string) (s *testenv.Space, variant string) {
	s = newSpace(t)
	s.Repo("blueprints", testenv.Blueprints)
	s.Repo("tenants")
	s.At("blueprints", "tenant").Publish("v1", testfiles.Read(t, sample("tenants/blueprint")))
	s.Kubectl(buildOverlay(t, overlay), "apply", mode, "-f", "-")
	profile, err := os.ReadFile(sample("tenants/profile.yaml"))
	require.NoError(t, err)
	s.Kubectl(strings.ReplaceAll(string(profile), "team-red", tenant), "apply", mode, "-f", "-")
	variant = "profiles-tenants-" + tenant
	s.Ready(variant)
	return s.At("tenants", tenant), variant
}

func TestTenantSample(t *testing.T) {
	for side, mode := range applyModes {
		t.Run(side, func(t *testing.T) {
			tenant := "team-" + side
			s, variant := beginTenant(t, "production", tenant, mode)
			require.True(t, testenv.Publishable(s.Newest()))
			s.Ship(variant)
			s.Await(variant, v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
			s.Still(variant)

			deployed := filepath.Join(testfiles.Dir(t, s.Files(s.Newest().Name)), "templated")
			out, err := env.Kubectl("", "apply", mode, "--recursive", "-f", deployed)
			require.NoError(t, err, out)

			assertTenant(t, tenant)
			out, err = env.Kubectl("", "diff", mode, "--recursive", "-f", deployed)
			require.NoError(t, err, out)
			assert.Empty(t, out)
			assert.Empty(t, s.Kubectl(buildOverlay(t, "production"), "diff", mode, "-f", "-"))
			assert.Equal(t, []v1alpha1.ResourceCount{
				{Kind: "Namespace", Wanted: 1, Present: 1}, {Kind: "NetworkPolicy", Wanted: 1, Present: 1},
				{Kind: "ResourceQuota", Wanted: 1, Present: 1}, {Kind: "RoleBinding", Wanted: 1, Present: 1},
				{Kind: "ServiceAccount", Wanted: 1, Present: 1},
			}, s.Variant(variant).Status.Resources)
		})
	}
}

// assertTenant checks what the API server makes of a tenant's applied package.
func assertTenant(t *testing.T, tenant string) {
	t.Helper()
	var namespace corev1.Namespace
	require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Name: tenant}, &namespace))
	assert.Equal(t, map[string]string{
		"app.kubernetes.io/part-of": "tenants", "tenants.example.com/monitored": "true", enforce: "baseline", corev1.LabelMetadataName: tenant,
	}, namespace.Labels)

	var binding rbacv1.RoleBinding
	require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: tenant, Name: "owner"}, &binding))
	assert.Equal(t, "red-lead@example.com", binding.Subjects[0].Name)
	var quota corev1.ResourceQuota
	require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: tenant, Name: "tenant"}, &quota))
	assert.EqualValues(t, 20, quota.Spec.Hard.Pods().Value())

	createPod := func(name string, privileged bool) error {
		return env.Client.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: name},
			Spec: corev1.PodSpec{ServiceAccountName: "runner", Containers: []corev1.Container{
				{Name: "app", Image: "app", SecurityContext: &corev1.SecurityContext{Privileged: &privileged}},
			}},
		})
	}
	require.NoError(t, createPod("ordinary", false))
	require.ErrorContains(t, createPod("privileged", true), `violates PodSecurity "baseline:latest"`)
}

func TestTenantsFollowTheOverlayAndTheirProfile(t *testing.T) {
	const (
		namespace = "templated/base/namespace-blue.yaml"
		policy    = "templated/extra/networkpolicy-same-tenant.yaml"
	)
	mode := applyModes["client"]
	s, variant := beginTenant(t, "base", "blue", mode)
	expectProduction := func(want bool) {
		s.Eventually(func(s *testenv.Space) {
			_, hasPolicy := s.Files(s.Newest().Name)[policy]
			_, enforces := s.Doc(namespace).GetLabels()[enforce]
			assert.Equal(s, []bool{want, want}, []bool{hasPolicy, enforces})
		})
	}
	expectProduction(false)

	s.Kubectl(buildOverlay(t, "production"), "apply", mode, "-f", "-")
	expectProduction(true)

	s.Kubectl("", "patch", "profile", "blue", "--type=merge", "-p", `{"spec": {"owner": "blue-lead@example.com"}}`)
	s.Eventually(func(s *testenv.Space) {
		assert.Contains(s, s.Files(s.Newest().Name)["templated/base/rolebinding-owner.yaml"], "blue-lead@example.com")
	})

	s.Kubectl(buildOverlay(t, "base"), "apply", mode, "-f", "-")
	expectProduction(false)
	s.Ready(variant)
	s.Still(variant)
}

func TestAChangedConfigMapReachesEveryVariant(t *testing.T) {
	s := newSpace(t)
	s.Begin(nil)
	setSource := func(value string) {
		s.Source("shared", map[string]string{
			"resources": "{apiVersion: v1, kind: Namespace, metadata: {name: team, annotations: {version: " + value + "}}}",
			"labels":    "version: " + value,
		})
	}
	packages := []string{"one", "two"}
	for _, name := range packages {
		s.At("edge", name).CreateVariant(name, v1alpha1.PackageVariantSpec{
			Resources:       []v1alpha1.ResourceTemplate{{Name: "base", ConfigMapRef: &v1alpha1.ConfigMapKeyReference{Name: "shared", Key: "resources"}}},
			NamespaceLabels: []v1alpha1.LabelLayer{{ConfigMapRef: &v1alpha1.ConfigMapKeyReference{Name: "shared", Key: "labels"}}},
		})
		assert.Contains(t, s.NotReady(name, v1alpha1.ReasonSourceNotFound), `ConfigMap "shared" does not exist`)
	}

	for _, value := range []string{"first", "second"} {
		setSource(value)
		for _, name := range packages {
			testenv.Expect(s.At("edge", name), []string{value, value}, func(s *testenv.Space) []string {
				namespace := s.Doc("templated/base/namespace-team.yaml")
				return []string{namespace.GetAnnotations()["version"], namespace.GetLabels()["version"]}
			})
		}
	}
}
