package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/controllers/variant"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

const (
	namespace         = "fleet"
	upstreamRevisions = 3
	maxPasses         = 100
	brokenImage       = "example.com/broken:v1"
)

var targets = []v1alpha1.Downstream{{Repo: "edge", Package: "app"}, {Repo: "edge", Package: "team/web"}, {Repo: "west", Package: "app"}}

var repositories = []string{"bp", "edge", "west"}

// subject is one variant's name, through all of its lives.
type subject struct {
	name string
	// variant is nil between a deletion and the next creation.
	variant *v1alpha1.PackageVariant
	lagging *v1alpha1.PackageVariant    // an earlier spec, which the controller's cache may still show
	undone  v1alpha1.PackageVariantSpec // the changes before the last, for taking that back
}

// world is Porch, the controller, and the people around them. Its verbs are about one variant at a time.
type world struct {
	*testing.T
	*subject
	random *rand.Rand
	store  *porchdouble.Store
	diary  []string
	// people is Porch's client for people and checks.
	people *porch.Store

	version    porchdouble.Version
	migrated   map[string]bool // the repositories on v1alpha2
	toMigrate  []string
	inDatabase bool
	// migratedAtStart is true if the repositories began on v1alpha2, and so may have its objects.
	migratedAtStart bool
	// registrations counts how often each Repository has been created again.
	registrations map[string]int
	// lostScratch are the scratch drafts that were open when the cluster was lost. Only a UID led to them.
	lostScratch  []string
	objectEvents []porchdouble.ObjectEvent
	unrendered   map[string]string // the resourceVersion of the controller's last write to each draft on v1alpha2
	overwrote    bool

	served    *v1alpha1.PackageVariant // what the running pass was given
	lives     int
	source    int               // the version and the content of the injected ConfigMap
	snapshots map[string][]byte // the set's, by digest
	counter   int
	faulty    bool
	crashed   bool
	writes    int
	events    []porchdouble.Event
	control   *variant.Reconciler
	edits     []edit
	published map[string]bool // names of the revisions that were published, and that no person has deleted
	// leftOnBranch marks the packages whose branch holds a revision that was deleted.
	leftOnBranch   map[v1alpha1.Downstream]bool
	keepsRevisions bool
	// oldHead is what Porch still shows of a branch, until the end of the next pass.
	oldHead *oldHead

	// The stages of the namespace's deletion.
	terminating, peopleLeft, unregistered bool
}

// newWorld has the one variant "pv".
func newWorld(t *testing.T, seed uint64) *world { return newWorldOn(t, seed, setting{}) }

func newWorldOn(t *testing.T, seed uint64, on setting) *world {
	w := newEmptyWorld(t, seed, on)
	w.subject = &subject{name: "pv"}
	w.createVariant(targets...)
	w.restart()
	return w
}

func newEmptyWorld(t *testing.T, seed uint64, on setting) *world {
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), faulty: true, published: map[string]bool{}, leftOnBranch: map[v1alpha1.Downstream]bool{}}
	w.version, w.migrated, w.unrendered = on.version, map[string]bool{}, map[string]string{}
	w.migratedAtStart, w.registrations = on.onV1Alpha2, map[string]int{}
	w.inDatabase, w.snapshots = on.databaseCache, map[string][]byte{}
	render := func(_ context.Context, files krm.Files) (krm.Files, error) {
		if strings.Contains(files[krm.KptfileName], "image: "+brokenImage) {
			return nil, errors.New("function failure")
		}
		if on.pipeline != nil {
			files = on.pipeline(files)
		}
		return files, nil
	}
	w.store = porchdouble.New(porchdouble.Options{Version: on.version, ProtectPublished: true, Render: render, DatabaseCache: on.databaseCache, RendersLater: on.rendersLater})
	for _, name := range repositories {
		w.migrated[name] = on.onV1Alpha2
		w.store.AddRepository(w.repository(name))
	}
	if on.migrates {
		w.toMigrate = slices.Clone(repositories)
		w.random.Shuffle(len(w.toMigrate), func(i, j int) { w.toMigrate[i], w.toMigrate[j] = w.toMigrate[j], w.toMigrate[i] })
	}
	w.people = w.connect(plainAPI{w.store})
	w.people.OnWait(w.store.Settle)
	for number := 1; number <= upstreamRevisions; number++ {
		_, err := w.store.Push(namespace, "bp", "app", fmt.Sprint("v", number), blueprint(number))
		require.NoError(t, err)
	}
	w.store.Subscribe(func(event porchdouble.Event) { w.events = append(w.events, event) })
	w.sync()
	w.store.Settle()
	w.store.SubscribeToObjects(func(event porchdouble.ObjectEvent) { w.objectEvents = append(w.objectEvents, event) })
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(strings.Join(w.diary, "\n"))
		}
	})
	return w
}

type bothAPIs interface {
	porch.API
	porch.ObjectAPI
}

func (w *world) connect(api bothAPIs) *porch.Store {
	store := porch.NewStore(api)
	store.UseRepositories(registry{w})
	if w.version > porchdouble.V157 {
		store.UseObjects(api, registry{w})
	}
	return store
}

// whileTheControllerWaits lets Porch's controller, people and the watch go on. Sometimes the wait outlasts its time limit.
func (w *world) whileTheControllerWaits() {
	faultyAPI{w}.race()
	if w.chance(3) {
		w.note("  Porch takes its time")
		time.Sleep(time.Hour)
	}
	w.deliverEvents()
}

func (w *world) repository(name string) *porchapi.Repository {
	return &porchapi.Repository{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(fmt.Sprint(name, w.registrations[name])), Annotations: map[string]string{porchapi.MigrationAnnotation: fmt.Sprint(w.migrated[name])}},
		Spec:       porchapi.RepositorySpec{Deployment: name != "bp", Git: &porchapi.GitRepository{Repo: "https://git.example.com/" + name + ".git", Branch: "main"}},
		Status:     porchapi.RepositoryStatus{ObservedGeneration: int64(w.version), Conditions: []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue}}},
	}
}

func blueprint(number int) krm.Files {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "
	return krm.Files{
		krm.KptfileName: "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n",
		"app.yaml":      fmt.Sprintf("%sapp\ndata:\n  version: r%d\n", configMap, number),
		"site.yaml":     configMap + "site\n  annotations:\n    kpt.dev/config-injection: required\ndata:\n  url: none\n",
	}
}

func (w *world) note(format string, args ...any) {
	w.diary = append(w.diary, fmt.Sprintf(format, args...))
}

func (w *world) chance(percent int) bool {
	return w.faulty && w.random.IntN(100) < percent
}

func pick[T any](w *world, choices ...T) T {
	return choices[w.random.IntN(len(choices))]
}

// stepPorch does what only happens in a Porch after v1.5.
func (w *world) stepPorch() {
	if w.version == porchdouble.V157 {
		return
	}
	switch roll := w.random.IntN(100); {
	case roll < 8:
		w.migrate()
	case roll < 20:
		w.sync()
	}
	w.letPorchWork()
}

func (w *world) step() {
	w.stepPorch()
	switch roll := w.random.IntN(100); {
	case roll < 18:
		w.changeVariant()
	case roll < 42:
		w.actAsPerson()
	case roll < 46:
		w.restart()
	case roll < 47:
		w.loseCluster(w.subject)
	case roll < 49:
		w.registerAnew()
	default:
		w.reconcile()
	}
}

func (w *world) restart() {
	w.note("restart")
	w.restartOn(faultyAPI{w})
}

func (w *world) restartOn(api bothAPIs) {
	store := w.connect(api)
	store.OnWait(w.whileTheControllerWaits)
	w.crashed, w.events, w.objectEvents, w.lagging = false, nil, nil, nil
	w.control = &variant.Reconciler{Cluster: cluster{w}, Surroundings: surroundings{w}, Objects: objects{w}, Snapshots: objects{w}, Store: store, AllowPublish: true}
	w.resync()
}

func (w *world) resync() {
	if _, err := w.control.Store.Cache.Refresh(w.Context(), porch.PackageKey{}); err != nil {
		w.note("resync: %v", err)
	}
}

func (w *world) reconcile() {
	if w.crashed {
		w.restart()
	}
	if w.variant != nil && slices.Contains(w.variant.Finalizers, metav1.FinalizerDeleteDependents) {
		w.collectGarbage()
	}
	w.deliverEvents()
	if w.chance(10) {
		w.resync()
	}
	time.Sleep(pick(w, 0, time.Second, time.Hour))
	// A pass that asks for another at once usually gets it before anything else happens.
	for again, passes := true, 0; again; passes++ {
		require.Less(w, passes, maxPasses, "the variant's own writes keep waking it")
		result, err := w.control.Reconcile(w.Context(), reconcile.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: w.name}})
		w.note("pass of %s ended: %v", w.name, err)
		woken := w.letPorchWork() || len(w.objectEvents) > 0
		if again = (woken || result.RequeueAfter == time.Nanosecond) && !w.crashed && !w.chance(20) && w.variant != nil; again && woken {
			w.deliverEvents()
		}
	}
	w.oldHead = nil
}

// deliverEvents is a watch that lags, and loses some events.
func (w *world) deliverEvents() {
	for len(w.events) > 0 && !w.chance(15) {
		if event := w.events[0]; !w.chance(10) {
			w.control.Store.Cache.Observe(event.Revision, event.Type == watch.Deleted)
		}
		w.events = w.events[1:]
	}
	for len(w.objectEvents) > 0 && !w.chance(5) {
		if event := w.objectEvents[0]; !w.chance(2) {
			require.NoError(w, w.control.Store.Cache.ObserveObject(w.Context(), event.Object, event.Type == watch.Deleted))
		}
		w.objectEvents = w.objectEvents[1:]
	}
}

// calmDown ends the faults, and has people do what the variant's status asks of them.
func (w *world) calmDown() {
	w.note("calm")
	w.faulty, w.lagging, w.oldHead = false, nil, nil
	w.sync()
	for range 8 {
		if w.variant == nil {
			w.createVariant(targets...)
		}
		if spec := w.variant.Spec; spec.Suspend || spec.Pipeline.Mutators[0].Image == brokenImage {
			w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.Suspend = false; w.setChanges(spec, false) })
		}
		w.resync()
		time.Sleep(time.Hour)
		w.reconcile()
		w.unblock()
		if w.needsAdoption() {
			w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.AdoptionPolicy = v1alpha1.AdoptExisting })
		}
	}
}
