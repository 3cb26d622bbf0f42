package variantset

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{AlwaysDouble: true}))
}

// frozenCache lists the variants of its last sync.
type frozenCache struct {
	client.Client
	variants v1alpha1.PackageVariantList
	// midPass runs once, after a pass has read the set and before it reads the children.
	midPass func()
}

func (c *frozenCache) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if interrupt := c.midPass; interrupt != nil {
		c.midPass = nil
		interrupt()
	}
	c.variants.DeepCopyInto(list.(*v1alpha1.PackageVariantList))
	return nil
}

// bench runs passes by hand over a set whose first wave is canary and whose second is edge.
// Nothing tells the reconciler of a change, so its targets lag too.
type bench struct {
	*testenv.Space
	reconciler *reconciler
	cache      *frozenCache
	set        *v1alpha2.PackageVariantSet
}

func newBench(t *testing.T) *bench {
	s := env.NewSpace(t)
	s.Begin(nil)
	s.Repo("canary", func(r *porchapi.Repository) { r.Labels = map[string]string{"ring": "canary"} })
	mgr, err := manager.New(env.Config, manager.Options{Metrics: server.Options{BindAddress: "0"}})
	require.NoError(t, err)
	reader, err := objects.NewReader(mgr, objects.Options{})
	require.NoError(t, err)
	go func() { assert.NoError(t, mgr.Start(t.Context())) }()
	revisions, err := porch.Connect(env.Config)
	require.NoError(t, err)

	b := &bench{Space: s, cache: &frozenCache{Client: env.Client}, set: &v1alpha2.PackageVariantSet{
		ObjectMeta: metav1.ObjectMeta{Name: "set"},
		Spec: v1alpha2.PackageVariantSetSpec{
			Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v1"},
			Targets:  []v1alpha2.Target{{Repositories: []v1alpha2.RepositoryTarget{{Name: "canary"}, {Name: "edge"}}}},
			Rollout:  &v1alpha2.Rollout{Waves: []metav1.LabelSelector{{MatchLabels: map[string]string{"ring": "canary"}}}},
		},
	}}
	b.reconciler = &reconciler{
		Options: Options{Objects: reader, Revisions: revisions.Cache, ReadUpstream: revisions.LockedFiles},
		client:  b.cache, live: env.Client, events: &events.FakeRecorder{}, tracker: newTracker(),
	}
	s.Create(b.set)
	return b
}

func (b *bench) pass() {
	_, err := b.reconciler.Reconcile(b.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(b.set)})
	require.NoError(b, err)
}

func (b *bench) sync() {
	b.cache.variants = v1alpha1.PackageVariantList{}
	require.NoError(b, b.Client.List(b.Context(), &b.cache.variants))
}

func (b *bench) edit(edit func(*v1alpha2.PackageVariantSetSpec)) {
	b.Get("set", b.set)
	edit(&b.set.Spec)
	require.NoError(b, b.Client.Update(b.Context(), b.set))
}

func (b *bench) report(name string, status metav1.ConditionStatus) {
	child := b.Variant(name)
	child.Status.Conditions = nil
	for _, conditionType := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionPublished} {
		child.Status.Conditions = append(child.Status.Conditions, metav1.Condition{
			Type: conditionType, Status: status, Reason: "Test", ObservedGeneration: child.Generation, LastTransitionTime: metav1.Now(),
		})
	}
	require.NoError(b, b.Client.Status().Update(b.Context(), child))
}

func TestStaleSuccessOpensNoWave(t *testing.T) {
	b := newBench(t)
	b.pass()
	b.report("set-canary-app", metav1.ConditionTrue)
	b.sync()
	b.report("set-canary-app", metav1.ConditionFalse)
	b.pass()
	assert.Equal(t, []string{"set-canary-app"}, b.Variants())

	b.report("set-canary-app", metav1.ConditionTrue)
	b.pass()
	assert.Equal(t, []string{"set-canary-app", "set-edge-app"}, b.Variants())
}

func TestUnseenWriteKeepsItsPlace(t *testing.T) {
	b := newBench(t)
	packages := func(names ...string) {
		b.edit(func(spec *v1alpha2.PackageVariantSetSpec) {
			spec.Targets[0].Repositories[0].PackageNames, spec.Rollout.MaxInFlight = names, new(intstr.FromInt32(1))
		})
		b.pass()
	}
	packages("b")
	packages("a", "b")
	assert.Equal(t, []string{"set-canary-b"}, b.Variants())
}

func TestStaleTargetsDeleteNothing(t *testing.T) {
	b := newBench(t)
	b.edit(func(spec *v1alpha2.PackageVariantSetSpec) {
		spec.Rollout = nil
		spec.Targets = []v1alpha2.Target{{RepositorySelector: &metav1.LabelSelector{MatchLabels: map[string]string{"ring": "canary"}}}}
	})
	b.pass()
	// What an earlier leader did for a target that this controller has not heard of.
	b.Repo("new", func(r *porchapi.Repository) { r.Labels = map[string]string{"ring": "canary"} })
	made := b.Variant("set-canary-app")
	made.ObjectMeta = metav1.ObjectMeta{Name: "set-new-app", Labels: made.Labels, OwnerReferences: made.OwnerReferences}
	made.Spec.Downstream.Repo = "new"
	b.Create(made)
	b.sync()
	b.pass()
	assert.Equal(t, made.UID, b.Variant("set-new-app").UID)
}

func TestCacheThatLacksAReleaseTakesNobodyBack(t *testing.T) {
	b := newBench(t)
	b.Release("v2", nil)
	b.edit(func(spec *v1alpha2.PackageVariantSetSpec) {
		spec.Upstream.WorkspaceName, spec.Upstream.Track = "", v1alpha1.TrackLatest
	})
	_, err := b.reconciler.Revisions.Refresh(t.Context(), porch.PackageKey{Namespace: b.Namespace})
	require.NoError(t, err)
	b.pass()
	b.sync()
	b.reconciler.Revisions.Observe(b.Revision("bp.app.v2"), true)
	b.pass()
	assert.Equal(t, "v2", b.Variant("set-canary-app").Spec.Upstream.WorkspaceName)
}

func TestStatusChangeOfAChildExpandsNothing(t *testing.T) {
	b := newBench(t)
	b.pass()
	memory := b.reconciler.tracker.remember(b.set)
	expansion := memory.expansion
	b.report("set-canary-app", metav1.ConditionFalse)
	b.sync()
	b.pass()
	b.Get("set", b.set)
	assert.EqualValues(t, 1, b.set.Status.Updated)
	assert.Same(t, expansion, b.reconciler.tracker.remember(b.set).expansion)
}

func TestAnOrphanedChildDoesNotGetItsOwnerBack(t *testing.T) {
	b := newBench(t)
	b.pass()
	b.cache.midPass = func() {
		require.NoError(t, b.Client.Delete(t.Context(), b.set, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
		child := b.Variant("set-canary-app")
		child.OwnerReferences = nil
		require.NoError(t, b.Client.Update(t.Context(), child))
		b.sync()
	}
	b.pass()
	require.Nil(t, b.cache.midPass)
	assert.Empty(t, b.Variant("set-canary-app").OwnerReferences)
}
