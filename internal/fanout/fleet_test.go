package fanout_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/testfiles"
)

var upstreamV1 = &porch.PackageRevision{
	ObjectMeta: metav1.ObjectMeta{Name: "bp.app.v1", Namespace: "ns", Labels: map[string]string{"tier": "gold"}},
	Spec:       porch.RevisionSpec{Repository: "bp", PackageName: "app", WorkspaceName: "v1", Revision: 1},
	Status:     porch.RevisionStatus{SelfLock: &porch.Lock{Git: &porch.GitLock{Commit: strings.Repeat("1", 40)}}},
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	require.NoError(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "\t", "")), &value))
	return value
}

// newSet takes the inside of a spec in YAML's flow style. The default upstream is v1 of bp/app.
func newSet(t testing.TB, spec string) *v1alpha2.PackageVariantSet {
	t.Helper()
	if !strings.Contains(spec, "upstream:") {
		spec = "upstream: {repo: bp, package: app, workspaceName: v1}, " + spec
	}
	return &v1alpha2.PackageVariantSet{
		ObjectMeta: metav1.ObjectMeta{Name: "set", Namespace: "ns", UID: "set-uid"},
		Spec:       decode[v1alpha2.PackageVariantSetSpec](t, "{"+spec+"}"),
	}
}

// object parses "name" or "name key=value,key=value".
func object(apiVersion, kind, text string) metav1.PartialObjectMetadata {
	name, pairs, _ := strings.Cut(text, " ")
	set, _ := labels.ConvertSelectorToLabelsMap(pairs)
	return metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiVersion, Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "ns", Labels: set},
	}
}

func repos(texts ...string) (objects []metav1.PartialObjectMetadata) {
	for _, text := range texts {
		objects = append(objects, object(fanout.RepositoryKind.GroupVersion().String(), "Repository", text))
	}
	return objects
}

func inputs(objects []metav1.PartialObjectMetadata) fanout.Inputs {
	return fanout.Inputs{Upstream: upstreamV1, List: testfiles.Lister("ns", objects)}
}

func names(variants []*v1alpha1.PackageVariant) (names []string) {
	for _, variant := range variants {
		names = append(names, variant.Name)
	}
	return names
}

// errNoNews gives the checks that verdict, while the controller is not blind.
var errNoNews = errors.New("no news")

// fleet carries out plans on children in memory.
type fleet struct {
	t        testing.TB
	set      *v1alpha2.PackageVariantSet
	in       fanout.Inputs
	children map[string]*v1alpha1.PackageVariant
	others   map[string]*v1alpha1.PackageVariant
	created  int
	agents   *agents
	now      time.Time
	// history is kept as it is stored, so every plan is one after a restart.
	history   []byte
	snapshots map[string][]byte
	// sources are the digests of ConfigMaps by name.
	sources map[string]string
	// upstreamFiles identifies the files of in.Upstream.
	upstreamFiles string
}

func newFleet(t testing.TB, spec string, repositories ...string) *fleet {
	return &fleet{t: t, set: newSet(t, spec), in: inputs(repos(repositories...)), children: map[string]*v1alpha1.PackageVariant{},
		history: []byte("{}"), snapshots: map[string][]byte{}, sources: map[string]string{},
		agents: &agents{objects: map[string]map[string]any{}}, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (f *fleet) edit(spec string)                { f.set.Spec = newSet(f.t, spec).Spec }
func (f *fleet) register(repositories ...string) { f.in.List = inputs(repos(repositories...)).List }
func (f *fleet) names() []string                 { return slices.Sorted(maps.Keys(f.children)) }

func (f *fleet) expand() *fanout.Expansion {
	compiled, errs := fanout.Compile(f.set)
	require.NotNil(f.t, compiled, "%v", errs)
	return compiled.Expand(f.in)
}

func (f *fleet) plan() fanout.Plan {
	expansion, history := f.expand(), &fanout.History{}
	require.NoError(f.t, json.Unmarshal(f.history, history))
	f.snapshots[expansion.Templates().Digest] = expansion.Templates().Data
	return expansion.Plan(f.set, fanout.Observed{
		History: history, Targets: f.in, UpstreamFiles: f.upstreamFiles, Blind: f.agents.err != nil && !errors.Is(f.agents.err, errNoNews),
		Source:   func(ref v1alpha1.ObjectReference) (string, error) { return f.sources[ref.Name], nil },
		Snapshot: func(digest string) ([]byte, error) { return f.snapshots[digest], nil },
		Children: slices.Collect(maps.Values(f.children)),
		Other:    func(name string) *v1alpha1.PackageVariant { return f.others[name] },
		Health:   f.agents,
		Now:      f.now,
	})
}

// step carries out one plan, and returns the children that it gave a release.
func (f *fleet) step() (written []string) {
	plan := f.plan()
	require.NoError(f.t, plan.Unserved)
	var err error
	f.history, err = json.Marshal(plan.History)
	require.NoError(f.t, err)
	needed := plan.Snapshots(slices.Collect(maps.Values(f.children)))
	maps.DeleteFunc(f.snapshots, func(digest string, _ []byte) bool { return !needed.Has(digest) })
	f.set.Status.Releases = plan.History.Summary()
	for i, write := range slices.Concat(plan.Upkeep, plan.Writes) {
		variant := write.Variant(f.set)
		if old := write.Existing; old != nil {
			variant.UID, variant.Generation, variant.Status = old.UID, old.Generation, old.Status
			variant.Spec.Suspend = variant.Spec.Suspend || old.Spec.Suspend && old.Annotations[v1alpha2.SuspendedAnnotation] == ""
		} else {
			f.created++
			variant.UID = types.UID(fmt.Sprint(f.created))
		}
		if i >= len(plan.Upkeep) {
			variant.Generation++
			written = append(written, write.Name)
		}
		f.children[write.Name] = variant
	}
	for _, variant := range plan.Deletions.Now {
		delete(f.children, variant.Name)
	}
	f.set.Status.IdleSelectors, f.set.Status.Rollout = plan.Deletions.IdleSelectors, plan.Rollout
	return written
}

// report sets the conditions of children. Those that it does not list as True are False.
func (f *fleet) report(names []string, reason string, trueTypes ...string) {
	for _, name := range names {
		child := f.children[name]
		child.Status.Conditions, child.Status.ObservedGeneration = nil, child.Generation
		for _, conditionType := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionStalled, v1alpha1.ConditionPublished} {
			condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, ObservedGeneration: child.Generation}
			if slices.Contains(trueTypes, conditionType) {
				condition.Status = metav1.ConditionTrue
			}
			child.Status.Conditions = append(child.Status.Conditions, condition)
		}
	}
}

func (f *fleet) publish(names ...string) {
	f.report(names, v1alpha1.ReasonPublished, v1alpha1.ConditionReady, v1alpha1.ConditionPublished)
	for _, name := range names {
		child := f.children[name]
		if digest := child.Spec.Digest(); child.Status.Published == nil || child.Status.Published.SpecDigest != digest {
			child.Status.Rollback, child.Status.Published = nil, &v1alpha1.PublishedRevision{
				Revision: cmp.Or(child.Status.Published, &v1alpha1.PublishedRevision{}).Revision + 1,
				Name:     fmt.Sprint(name, ".", child.Generation), Commit: fmt.Sprintf("%040d", child.Generation), Time: metav1.NewTime(f.now), SpecDigest: digest,
			}
		}
	}
}

func (f *fleet) fail(names ...string) {
	f.report(names, v1alpha1.ReasonRenderFailed, v1alpha1.ConditionStalled)
}

// settle publishes whatever the set writes, until it writes no more.
func (f *fleet) settle() *fleet {
	for written := f.step(); len(written) > 0; written = f.step() {
		f.publish(written...)
	}
	return f
}
