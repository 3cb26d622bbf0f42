package variantset

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// Events wait a moment, so that a burst costs one pass. A pass over a larger set
// costs more, so its events wait longer.
const (
	baseDelay     = 200 * time.Millisecond
	delayPerChild = 200 * time.Microsecond
)

// memory is what one pass over a set leaves for the next. Losing it costs only time.
type memory struct {
	key      types.NamespacedName
	uid      types.UID
	spec     v1alpha2.PackageVariantSetSpec
	compiled *fanout.Compiled
	mistakes field.ErrorList
	topics   []topic

	expansion *fanout.Expansion
	// expandedFor identifies the upstream revision that the expansion was made with.
	expandedFor string
	// verifiedWave is the wave that live reads last found open for this expansion.
	verifiedWave int
	unseen       unseenWrites
	trails       trails
	// awaitsStatusSince is since when a new release has waited for the children to report on the last.
	awaitsStatusSince time.Time
	// saved is nil until it is read.
	saved *savedSnapshots

	// Event handlers use only the fields below, and key.
	targetsChanged atomic.Bool
	children       atomic.Int64
	// checks are those of the last plan. They are nil during a pass, which may have read before an event or after it.
	checks atomic.Pointer[lastChecks]
}

// topic is something that sets depend on: a selected or checked kind in a namespace, an upstream
// package, what a namespace's repositories publish, a set's children, or the installed CRDs.
type topic struct {
	namespace string
	kind      schema.GroupKind
	// whole is true when the kind's spec and data count, besides its metadata.
	whole        bool
	checked      schema.GroupVersionKind
	repo, pkg    string
	publications bool
	parent       types.UID
	crds         bool
	// source is a kind of which the children read the object of a name or, with no name, any.
	source schema.GroupKind
	name   string
}

func topicsOf(set *v1alpha2.PackageVariantSet, compiled *fanout.Compiled) []topic {
	topics := []topic{{namespace: set.Namespace, repo: set.Spec.Upstream.Repo, pkg: set.Spec.Upstream.Package}}
	// A kind may be cluster-scoped, so each also has a topic with no namespace.
	for _, kind := range compiled.Kinds() {
		topics = append(topics, topic{namespace: set.Namespace, kind: kind}, topic{kind: kind})
	}
	for _, kind := range compiled.WholeKinds() {
		topics = append(topics, topic{namespace: set.Namespace, kind: kind, whole: true}, topic{kind: kind, whole: true})
	}
	for _, kind := range slices.Concat(compiled.KindsByCheck()...) {
		topics = append(topics, topic{namespace: kind.Namespace, checked: kind.GroupVersionKind}, topic{checked: kind.GroupVersionKind},
			topic{namespace: set.Namespace, publications: true})
	}
	return topics
}

// tracker indexes the sets by what they depend on, so that an event reaches only those.
type tracker struct {
	mu        sync.Mutex
	queue     queue
	memories  map[types.NamespacedName]*memory
	listeners map[topic]sets.Set[*memory]
}

func newTracker() *tracker {
	return &tracker{memories: map[types.NamespacedName]*memory{}, listeners: map[topic]sets.Set[*memory]{}}
}

// remember returns the memory of a set, compiled for its present spec. It subscribes
// the set before the pass reads anything, so no change can fall between the two.
func (t *tracker) remember(set *v1alpha2.PackageVariantSet) *memory {
	key := client.ObjectKeyFromObject(set)
	t.mu.Lock()
	old := t.memories[key]
	t.mu.Unlock()
	// Replacing the CRD changes a spec without changing its generation.
	if old != nil && old.uid == set.UID && reflect.DeepEqual(old.spec, set.Spec) {
		return old
	}
	m := &memory{key: key, uid: set.UID, spec: set.Spec, topics: []topic{{parent: set.UID}, {crds: true}}}
	if old != nil && old.uid == set.UID {
		m.unseen, m.trails, m.saved = old.unseen, old.trails, old.saved
	}
	if m.compiled, m.mistakes = fanout.Compile(set); m.compiled != nil {
		m.topics = append(m.topics, topicsOf(set, m.compiled)...)
	}
	t.forget(key)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.memories[key] = m
	for _, topic := range m.topics {
		t.listen(m, topic)
	}
	return m
}

// listen needs t.mu.
func (t *tracker) listen(m *memory, topic topic) {
	if t.listeners[topic] == nil {
		t.listeners[topic] = sets.New[*memory]()
	}
	t.listeners[topic].Insert(m)
}

// watchSource subscribes a set to a source before it is read. Its kind may be cluster-scoped.
func (t *tracker) watchSource(m *memory, kind schema.GroupKind, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, namespace := range []string{m.key.Namespace, ""} {
		for _, topic := range []topic{{namespace: namespace, source: kind, name: name}, {namespace: namespace, source: kind}} {
			if !t.listeners[topic].Has(m) {
				m.topics = append(m.topics, topic)
				t.listen(m, topic)
			}
		}
	}
}

func (t *tracker) forget(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.memories[key]
	if m == nil {
		return
	}
	delete(t.memories, key)
	for _, topic := range m.topics {
		if t.listeners[topic].Delete(m).Len() == 0 {
			delete(t.listeners, topic)
		}
	}
}

// announce schedules a pass over the sets that depend on a topic.
func (t *tracker) announce(topic topic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for m := range t.listeners[topic] {
		if !topic.kind.Empty() {
			m.targetsChanged.Store(true)
		}
		t.enqueue(m)
	}
}

// announceToChecks is announce for the sets whose last verdicts a change may alter.
func (t *tracker) announceToChecks(topic topic, alters func(*lastChecks) bool) {
	t.mu.Lock()
	listeners := t.listeners[topic].UnsortedList()
	t.mu.Unlock()
	for _, m := range listeners {
		if last := m.checks.Load(); last == nil || alters(last) {
			t.mu.Lock()
			t.enqueue(m)
			t.mu.Unlock()
		}
	}
}

// enqueue needs t.mu.
func (t *tracker) enqueue(m *memory) {
	t.queue.AddAfter(reconcile.Request{NamespacedName: m.key}, baseDelay+time.Duration(m.children.Load())*delayPerChild)
}

func (t *tracker) start(_ context.Context, q queue) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queue = q
	return nil
}
