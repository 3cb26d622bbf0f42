package objects_test

import (
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{AlwaysDouble: true}))
}

var configMaps = corev1.SchemeGroupVersion.WithKind("ConfigMap")

func core(kind, name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: "v1", Kind: kind, Name: name}
}

// subject is a Reader and the changes that it has announced.
type subject struct {
	*objects.Reader
	mu      sync.Mutex
	changes []objects.Change
}

// start runs a Reader as a user, or with every right for "".
func start(t *testing.T, user string, options objects.Options) *subject {
	config := rest.CopyConfig(env.Config)
	config.Impersonate.UserName = user
	mgr, err := manager.New(config, manager.Options{Metrics: server.Options{BindAddress: "0"}})
	require.NoError(t, err)
	options.RetryInterval = 100 * time.Millisecond
	r := &subject{}
	r.Reader, err = objects.NewReader(mgr, options)
	require.NoError(t, err)
	r.Subscribe(func(change objects.Change) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.changes = append(r.changes, change)
	})
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
	return r
}

// await waits for a change, and forgets all changes up to it.
func (r *subject) await(s *testenv.Space, want objects.Change) {
	s.Eventually(func(s *testenv.Space) {
		r.mu.Lock()
		defer r.mu.Unlock()
		require.Contains(s, r.changes, want)
		r.changes = r.changes[slices.Index(r.changes, want)+1:]
	})
}

func TestFollowsAnObject(t *testing.T) {
	s, elsewhere, r := env.NewSpace(t), env.NewSpace(t), start(t, "", objects.Options{})
	elsewhere.Source("site", nil)
	ref, changed := core("ConfigMap", "site"), objects.Change{GroupKind: configMaps.GroupKind(), Namespace: s.Namespace, Name: "site"}
	absent := func() {
		version, err := r.Version(t.Context(), s.Namespace, ref)
		require.NoError(t, err)
		assert.Empty(t, version)
		object, err := r.Get(t.Context(), s.Namespace, ref)
		require.NoError(t, err)
		assert.Nil(t, object)
	}
	absent()

	for _, url := range []string{"first", "second"} {
		source := s.Source("site", map[string]string{"url": url})
		r.await(s, changed)
		changed.ContentOnly = true
		version, err := r.Version(t.Context(), s.Namespace, ref)
		require.NoError(t, err)
		assert.Equal(t, source.ResourceVersion, version)
		for range 2 {
			object, err := r.Get(t.Context(), s.Namespace, ref)
			require.NoError(t, err)
			assert.Equal(t, map[string]any{"url": url}, object.Object["data"])
			delete(object.Object, "data") // must not reach the remembered copy
		}
	}

	changed.ContentOnly = false
	s.Kubectl("", "label", "configmap", "site", "team=red")
	r.await(s, changed)
	s.Kubectl("", "delete", "configmap", "site")
	r.await(s, changed)
	absent()
}

func TestListKeepsOnlySmallMetadata(t *testing.T) {
	s, r := env.NewSpace(t), start(t, "", objects.Options{})
	for _, name := range []string{"b", "a"} {
		s.Kubectl("{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+", annotations: {kept: here}}}", "apply", "-f", "-")
	}
	cached, err := r.List(t.Context(), s.Namespace, configMaps)
	require.NoError(t, err)
	live, err := r.ListLive(t.Context(), s.Namespace, configMaps)
	require.NoError(t, err)
	for _, items := range [][]metav1.PartialObjectMetadata{cached, live} {
		require.Len(t, items, 2)
		assert.Equal(t, "a", items[0].Name)
		assert.Equal(t, map[string]string{"kept": "here"}, items[0].Annotations)
		assert.Empty(t, items[0].ManagedFields)
	}
}

func TestLimits(t *testing.T) {
	s, elsewhere := env.NewSpace(t), env.NewSpace(t)
	s.Source("own", nil)
	elsewhere.Source("foreign", nil)
	listed := objects.Options{ClusterScopedKinds: []schema.GroupKind{{Kind: "Namespace"}, {Kind: "Secret"}, {Kind: "ConfigMap"}}}

	for _, c := range []struct {
		reason  string
		options objects.Options
		ref     v1alpha1.ObjectReference
		found   bool
		refusal string
	}{
		{"no flag opens Secrets", listed, core("Secret", "any"), false, "Secrets"},
		{"a cluster-scoped kind must be listed", objects.Options{}, core("Namespace", "default"), false, "--cluster-scoped-kinds"},
		{"a listed kind is read", listed, core("Namespace", "default"), true, ""},
		{"listing a namespaced kind keeps the asker's namespace", listed, core("ConfigMap", "own"), true, ""},
		{"listing a namespaced kind opens no other", listed, core("ConfigMap", "foreign"), false, ""},
		{"a name cannot name a namespace", listed, core("ConfigMap", elsewhere.Namespace+"/foreign"), false, ""},
		{"an instance is confined", objects.Options{Namespaces: []string{elsewhere.Namespace}}, core("ConfigMap", "own"), false, "--namespaces"},
		{"a kind must be watchable", listed, core("Binding", "any"), false, "cannot watch"},
		{"a malformed version matches nothing", listed, v1alpha1.ObjectReference{APIVersion: "../v1", Kind: "ConfigMap", Name: "own"}, false, ""},
	} {
		t.Run(c.reason, func(t *testing.T) {
			object, err := start(t, "", c.options).Get(t.Context(), s.Namespace, c.ref)
			assert.Equal(t, c.found, object != nil)
			if c.refusal == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorIs(t, err, objects.ErrNotAllowed)
			require.ErrorContains(t, err, c.refusal)
		})
	}
}

func TestKindArrivesLater(t *testing.T) {
	s, r := env.NewSpace(t), start(t, "", objects.Options{})
	sites := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Site"}
	version, err := r.Version(t.Context(), s.Namespace, v1alpha1.ObjectReference{APIVersion: "example.com/v1", Kind: "Site", Name: "a"})
	require.NoError(t, err)
	assert.Empty(t, version)
	_, err = r.List(t.Context(), s.Namespace, sites)
	require.ErrorIs(t, err, objects.ErrNotServed)

	crd := &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "sites.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: sites.Group, Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: "sites", Kind: sites.Kind},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}}}},
		},
	}
	require.NoError(t, env.Client.Create(t.Context(), crd))
	r.await(s, objects.Change{GroupKind: sites.GroupKind(), Namespace: s.Namespace})
	s.Eventually(func(s *testenv.Space) {
		_, err := r.List(t.Context(), s.Namespace, sites)
		require.NoError(s, err)
	})

	require.NoError(t, env.Client.Delete(t.Context(), crd))
	s.Eventually(func(s *testenv.Space) {
		_, err := r.List(t.Context(), s.Namespace, sites)
		require.ErrorIs(s, err, objects.ErrNotServed)
	})
}

func TestMissingGrant(t *testing.T) {
	for _, granted := range [][]string{{"create"}, {"get", "list"}, {"list", "watch"}} {
		s, r := env.NewSpace(t), start(t, "reader", objects.Options{})
		s.Source("site", nil)
		role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: "reader"}, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: granted},
			{APIGroups: []string{""}, Resources: []string{"services"}, Verbs: []string{"get", "list", "watch"}},
		}}
		s.Create(role)
		s.Kubectl("", "create", "rolebinding", "reader", "--role=reader", "--user=reader")
		s.Eventually(func(s *testenv.Space) {
			_, err := r.Get(t.Context(), s.Namespace, core("Service", "any"))
			require.NoError(s, err, "another kind is not blocked")
		})

		_, err := r.Get(t.Context(), s.Namespace, core("ConfigMap", "site"))
		var forbidden *objects.ForbiddenError
		require.ErrorAs(t, err, &forbidden, "with %v", granted)
		require.ErrorContains(t, err, `config.porch.kpt.dev/aggregate-to-pkgvar: "true"`)
		require.ErrorContains(t, err, `{apiGroups: [""], resources: ["configmaps"], verbs: ["get", "list", "watch"]}`)

		role.Rules[0].Verbs = role.Rules[1].Verbs
		require.NoError(t, s.Client.Update(t.Context(), role))
		r.await(s, objects.Change{GroupKind: configMaps.GroupKind(), Namespace: s.Namespace})
		s.Eventually(func(s *testenv.Space) {
			object, err := r.Get(t.Context(), s.Namespace, core("ConfigMap", "site"))
			require.NoError(s, err)
			require.NotNil(s, object)
		})
	}
}
