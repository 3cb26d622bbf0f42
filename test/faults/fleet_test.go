package faults

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/testfiles"
)

const (
	fleetSteps = 60
	rivalName  = "rival"
)

// sites are the set's targets, a wave each.
var sites = []v1alpha1.Downstream{{Repo: "edge", Package: "app"}, {Repo: "west", Package: "app"}}

// fleet is a world with a set that rolls out in waves, and a variant that wants the same packages.
// The set's decisions are package fanout's, which the test carries out as the set controller does.
type fleet struct {
	*world
	set      *v1alpha2.PackageVariantSet
	subjects map[string]*subject
	history  *fanout.History
	// contested is true once a rival has existed, whose package the set may have to adopt.
	contested bool
}

func runFleet(t *testing.T, seed uint64, on setting) {
	f := newFleet(t, seed, on)
	f.reconcileSet()
	for range fleetSteps {
		f.step()
	}
	if f.random.IntN(3) == 0 {
		f.deleteNamespace()
	} else {
		f.calmDown()
		f.checkRolledOut()
	}
	f.checkNothingLost()
}

func newFleet(t *testing.T, seed uint64, on setting) *fleet {
	f := &fleet{world: newEmptyWorld(t, seed, on), subjects: map[string]*subject{}}
	// A wave is judged by its branch, which a deletion would change behind the set's back.
	f.keepsRevisions = true
	template := &v1alpha2.Template{
		DeletionPolicy: pick(f.world, v1alpha1.DeletionDelete, v1alpha1.DeletionOrphan),
		ApprovalPolicy: pick(f.world, v1alpha1.ApprovalManual, v1alpha1.ApprovalPublish, v1alpha1.ApprovalPublish),
		Labels:         map[string]string{"team": "red"},
		Injectors:      []v1alpha2.InjectorTemplate{{Name: "site"}},
	}
	f.set = &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "set", UID: "set-uid"}}
	f.set.Spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: v1alpha1.RevisionNumber(1)}
	f.set.Spec.Rollout = &v1alpha2.Rollout{Waves: []metav1.LabelSelector{{MatchLabels: map[string]string{"site": sites[0].Repo}}}}
	f.set.Spec.Targets = []v1alpha2.Target{{Template: template}}
	f.setTargets(sites...)
	f.changeTemplate()
	f.restart()
	return f
}

func (f *fleet) template() *v1alpha2.Template { return f.set.Spec.Targets[0].Template }

func (f *fleet) setTargets(targets ...v1alpha1.Downstream) {
	f.note("the set targets %v", targets)
	entry := &f.set.Spec.Targets[0]
	entry.Repositories = nil
	for _, target := range targets {
		entry.Repositories = append(entry.Repositories, v1alpha2.RepositoryTarget{Name: target.Repo})
	}
}

func (f *fleet) changeTemplate() {
	var spec v1alpha1.PackageVariantSpec
	f.subject = &subject{}
	f.setChanges(&spec, false)
	f.template().Pipeline = &v1alpha2.PipelineTemplate{Mutators: []v1alpha2.FunctionTemplate{{Function: spec.Pipeline.Mutators[0]}}}
	f.template().PackageContext = &v1alpha2.PackageContextTemplate{PackageContext: *spec.PackageContext}
}

// living returns the names of the variants that exist, in order.
func (f *fleet) living() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.subjects)), func(name string) bool { return f.subjects[name].variant == nil })
}

// focus makes a variant the one that the world's verbs are about.
func (f *fleet) focus(name string) {
	if f.subjects[name] == nil {
		f.subjects[name] = &subject{name: name}
	}
	f.subject = f.subjects[name]
}

func (f *fleet) step() {
	f.stepPorch()
	living := f.living()
	switch roll := f.random.IntN(100); {
	case roll < 20 || len(living) == 0:
		f.reconcileSet()
	case roll < 23:
		f.changeTemplate()
	case roll < 26:
		f.set.Spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: v1alpha1.RevisionNumber(1 + f.random.Int64N(upstreamRevisions))}
	case roll < 31:
		f.setTargets(pick(f.world, sites[:1], sites[1:], sites, sites)...)
	case roll < 35:
		f.toggleRival()
	case roll < 38:
		f.restart()
	case roll == 98:
		f.loseCluster()
	case roll == 99:
		f.registerAnew()
	default:
		f.focus(pick(f.world, living...))
		switch {
		case roll < 40:
			f.deleteVariant()
		case roll < 55:
			f.actAsPerson()
		default:
			f.reconcile()
		}
	}
}

func (f *fleet) toggleRival() {
	if f.focus(rivalName); f.variant != nil {
		f.deleteVariant()
		return
	}
	f.contested = true
	f.createVariant(sites...)
}

func (f *fleet) reconcileSet() {
	var repositories []metav1.PartialObjectMetadata
	for _, site := range sites {
		repositories = append(repositories, labelled(fanout.RepositoryKind, site.Repo, map[string]string{"site": site.Repo}))
	}
	plan := f.planSet(repositories, nil)
	require.Empty(f, plan.Errors)
	for _, write := range plan.Writes {
		wanted := write.Variant(f.set)
		arrival := fanout.ArrivalsOf(wanted).Last()
		waitsForNoWave := arrival.Back || arrival.Earlier || write.Existing == nil && f.set.Status.Releases[0].State == v1alpha2.ReleaseGood
		if *wanted.Spec.Downstream == sites[1] && !waitsForNoWave && !f.runs(sites[1], wanted.Spec) {
			f.checkOnBranch(sites[0], wanted.Spec)
		}
	}
	f.carryOut(plan)
}

func labelled(kind schema.GroupVersionKind, name string, labels map[string]string) metav1.PartialObjectMetadata {
	object := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	object.SetGroupVersionKind(kind)
	return object
}

// planSet plans for some targets, and stores the history, the snapshots and the status.
func (f *fleet) planSet(targets []metav1.PartialObjectMetadata, health fanout.HealthSource) fanout.Plan {
	compiled, mistakes := fanout.Compile(f.set)
	require.Empty(f, mistakes)
	in := fanout.Inputs{Upstream: &porchapi.PackageRevision{}, List: testfiles.Lister(namespace, targets)}
	expansion := compiled.Expand(in)
	f.snapshots[expansion.Templates().Digest] = expansion.Templates().Data
	observed := fanout.Observed{
		History: f.history, Targets: in, Health: health, Now: time.Now(),
		Snapshot: func(digest string) ([]byte, error) { return f.snapshots[digest], nil },
		Source: func(ref v1alpha1.ObjectReference) (string, error) {
			snapshot := fanout.SnapshotOfSource(ref, f.sourceObject(ref))
			f.snapshots[snapshot.Digest] = snapshot.Data
			return snapshot.Digest, nil
		},
	}
	for _, name := range f.living() {
		if name != rivalName {
			observed.Children = append(observed.Children, f.subjects[name].variant)
		}
	}
	plan := expansion.Plan(f.set, observed)
	require.NoError(f, plan.Unserved)
	f.history, f.set.Status.Rollout, f.set.Status.Releases = plan.History, plan.Rollout, plan.History.Summary()
	f.note("the set is in wave %d of release %d, which is %s", plan.Wave, f.set.Status.Releases[0].Number, f.set.Status.Releases[0].State)
	return plan
}

func (f *fleet) carryOut(plan fanout.Plan) {
	for _, write := range slices.Concat(plan.Upkeep, plan.Writes) {
		f.applyChild(write.Variant(f.set))
	}
	for _, child := range plan.Deletions.Now {
		f.focus(child.Name)
		f.deleteVariant()
	}
}

func (f *fleet) applyChild(wanted *v1alpha1.PackageVariant) {
	if f.focus(wanted.Name); f.variant == nil {
		f.addVariant(wanted)
	}
	if f.variant.Generation == 0 || !reflect.DeepEqual(f.variant.Spec, wanted.Spec) {
		f.editSpec(func(spec *v1alpha1.PackageVariantSpec) { *spec = wanted.Spec })
		f.note("  %s has the order %+v", f.name, wanted.Spec.Release)
	}
	if f.variant.Annotations = wanted.Annotations; f.variant.Generation == 1 {
		f.lagging = nil
	}
}

// runs reports whether a site's branch has a spec's changes. Taking back a change that it has yet to publish needs no wave.
func (f *fleet) runs(site v1alpha1.Downstream, spec v1alpha1.PackageVariantSpec) bool {
	if !slices.ContainsFunc(f.all(), func(r porchapi.PackageRevision) bool { return r.Name == headOf(site) }) {
		return false
	}
	parsed := f.checkWhole(f.files(headOf(site)))
	return maps.Equal(spec.Pipeline.Mutators[0].ConfigMap, parsed.Mutators[0].ConfigMap) && parsed.Lock.Ref == "app/v"+spec.Upstream.Revision.Text
}

// checkOnBranch fails if a change goes on to the second wave before the first one runs it.
func (f *fleet) checkOnBranch(site v1alpha1.Downstream, spec v1alpha1.PackageVariantSpec) {
	if f.contested {
		return // A rival may have published since the first wave's child reported.
	}
	parsed := f.checkWhole(f.files(headOf(site)))
	require.Equal(f, spec.Pipeline.Mutators[0].ConfigMap, parsed.Mutators[0].ConfigMap, "the first wave does not have the change")
	require.Equal(f, "app/v"+spec.Upstream.Revision.Text, parsed.Lock.Ref, "the first wave does not have the upgrade")
}

func (f *fleet) reconcileAll() {
	for _, name := range f.living() {
		f.focus(name)
		f.resync()
		time.Sleep(time.Hour)
		f.reconcile()
	}
}

// calmDown ends the faults and the rivalry, brings every target back, and has people approve what waits for them.
func (f *fleet) calmDown() {
	f.note("calm")
	f.faulty, f.oldHead = false, nil
	f.sync()
	f.setTargets(sites...)
	if f.focus(rivalName); f.variant != nil {
		f.deleteVariant()
	}
	if f.contested {
		f.template().AdoptionPolicy = v1alpha1.AdoptExisting
	}
	for range 14 {
		f.reconcileSet()
		f.reconcileAll()
		for _, name := range f.living() {
			f.focus(name)
			f.unblock()
			if !f.contested && f.needsAdoption() {
				f.template().AdoptionPolicy = v1alpha1.AdoptExisting
			}
			open, _ := f.newest(*f.variant.Spec.Downstream)
			if open != nil && publishable(open) && meta.IsStatusConditionTrue(f.variant.Status.Conditions, v1alpha1.ConditionReady) {
				f.approve(open.Name)
			}
		}
	}
}

func (f *fleet) checkRolledOut() {
	require.Equal(f, []string{"set-edge-app", "set-west-app"}, f.living())
	for _, name := range f.living() {
		f.focus(name)
		f.checkConverged()
		require.True(f, fanout.HealthOf(f.variant).Published, "%s is not published", name)
		f.checkOnBranch(*f.variant.Spec.Downstream, f.variant.Spec)
	}
}
