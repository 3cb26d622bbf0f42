package faults

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/health"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	releaseSteps = 60
	// sickSite is the only one on which a bad release shows, so the other canaries would let it through.
	sickSite = "a"
	// maxChanges keeps a run within the releases that a set remembers.
	maxChanges = 7
)

var (
	siteKind   = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Site"}
	siteNames  = []string{sickSite, "b", "c", "d"}
	siteRepos  = map[string]string{sickSite: "edge", "b": "edge", "c": "west", "d": "west"}
	releaseIDs = regexp.MustCompile(`change: c\d+|version: r\d+|url: s\d+`)
)

// No site of a later wave ever publishes a release that has failed, whatever happens to targets, repositories and status.
func TestFailedReleasesStayFailed(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		on := setting{}
		if seed%4 == 0 {
			on = newerSetting(seed / 4)
		}
		r := newReleases(t, seed, on)
		if seed%3 == 0 {
			r.failAndDisturb()
		}
		for range releaseSteps {
			r.step()
			r.checkPublications()
		}
		r.faulty, r.oldHead = false, nil
		r.sync()
		r.settle(3)
		r.checkFixArrives()
	})
}

// releases is a fleet with checks, whose sites come, go and change their waves. It judges the set by the files
// that sites publish: a release is its upstream's version, its template's change and its source's data.
type releases struct {
	*fleet
	// rings has the wave of each site that is a target.
	rings   map[string]string
	changes int
	bad     map[string]bool
	// failed are the releases that the sick site has been seen to fail as a canary, before any other wave had them.
	failed map[string]bool
	// through are those that a later wave was given before they failed, and tried those that a site may have had as a canary.
	through map[string]bool
	tried   map[[2]string]bool
	seen    map[string]bool
}

func newReleases(t *testing.T, seed uint64, on setting) *releases {
	r := &releases{
		fleet: newFleet(t, seed, on), rings: map[string]string{sickSite: "canary", "b": "canary", "c": "rest"},
		bad: map[string]bool{}, failed: map[string]bool{}, through: map[string]bool{}, tried: map[[2]string]bool{}, seen: map[string]bool{},
	}
	template := r.template()
	template.Downstream = &v1alpha2.DownstreamTemplate{RepoExpr: "target.labels.repo", PackageExpr: "'site-' + target.name"}
	template.AdoptionPolicy = v1alpha1.AdoptExisting
	r.set.Spec.Targets = []v1alpha2.Target{{ObjectSelector: &v1alpha2.ObjectSelector{APIVersion: siteKind.GroupVersion().String(), Kind: siteKind.Kind}, Template: template}}
	r.set.Spec.Rollout = &v1alpha2.Rollout{
		Waves:     []metav1.LabelSelector{{MatchLabels: map[string]string{"ring": "canary"}}},
		OnFailure: pick(r.world, v1alpha2.OnFailureHalt, v1alpha2.OnFailureRollback),
		Checks: []v1alpha2.Check{{
			APIVersion: "v1", Kind: "ConfigMap", NameExpr: "target.name", HealthyExpr: "object.data.state == 'well'", FailedExpr: "object.data.state == 'failed'",
		}},
	}
	r.faulty = false
	r.settle(3)
	require.Equal(t, v1alpha2.ReleaseGood, r.set.Status.Releases[0].State)
	r.change(true)
	r.faulty = true
	return r
}

// failAndDisturb takes a run to where random steps seldom get: the release has failed, the sick site
// has moved, and the others have had time to publish. The template may gain an annotation as well.
func (r *releases) failAndDisturb() {
	r.faulty = false
	r.settle(2)
	require.True(r, r.failed[r.wanted()] || r.through[r.wanted()]) // The change may have picked the upstream that the set had.
	r.rings[sickSite] = pick(r.world, "rest", "")
	r.note("site %s is in the ring %q", sickSite, r.rings[sickSite])
	if r.random.IntN(2) == 0 {
		r.changes++
		r.annotate()
	}
	r.settle(3)
	r.faulty = true
}

func (r *releases) annotate() {
	r.template().Annotations = map[string]string{"incident": fmt.Sprint(r.changes)}
}

// wanted names the release that the set wants.
func (r *releases) wanted() string {
	return fmt.Sprintf("[version: r%s change: %s url: s%d]", r.set.Spec.Upstream.Revision.Text, r.template().PackageContext.Data["change"], r.source)
}

func releaseIn(files krm.Files) string {
	return fmt.Sprint(releaseIDs.FindAllString(files["app.yaml"]+files["package-context.yaml"]+files["site.yaml"], -1))
}

func (r *releases) change(bad bool) {
	switch r.random.IntN(3) {
	case 0:
		r.source = (r.source + 1) % 2 // so that a release comes again
	case 1:
		r.set.Spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: v1alpha1.RevisionNumber(1 + r.random.Int64N(2))}
	default:
		r.changeTemplate()
	}
	if _, known := r.bad[r.wanted()]; !known {
		r.bad[r.wanted()] = bad
	}
	r.note("the set wants %s; bad: %t", r.wanted(), r.bad[r.wanted()])
}

func (r *releases) step() {
	r.stepPorch()
	site, living := pick(r.world, append(siteNames, sickSite)...), r.living()
	switch roll := r.random.IntN(100); {
	case roll < 25 || len(living) == 0:
		r.reconcileSet()
	case roll < 31 && r.changes < maxChanges:
		if r.changes++; roll < 28 {
			r.change(r.random.IntN(2) == 0)
		} else {
			r.annotate()
		}
	case roll < 39:
		r.rings[site] = pick(r.world, "canary", "rest", "")
		r.note("site %s is in the ring %q", site, r.rings[site])
	case roll < 41:
		r.note("the set's status is lost")
		r.set.Status = v1alpha2.PackageVariantSetStatus{}
	case roll < 43:
		r.restart()
	case roll < 45:
		r.registerAnew()
	case roll < 46:
		// Git does not know of a check, so the restored set has to see it fail again.
		r.loseCluster()
		clear(r.failed)
	default:
		r.actOnChild(pick(r.world, living...), roll)
	}
}

func (r *releases) actOnChild(name string, roll int) {
	switch r.focus(name); {
	case roll < 48:
		r.deleteVariant()
	case roll < 50:
		r.note("the status of %s is lost", name)
		r.variant.Status, r.lagging = v1alpha1.PackageVariantStatus{ObservedGeneration: -1}, nil
	case roll < 54:
		r.actAsPerson()
	default:
		r.reconcile()
		r.approveAsNephio()
	}
}

// approveAsNephio heeds the gates and Ready, and nothing else.
func (r *releases) approveAsNephio() {
	if r.variant == nil || !meta.IsStatusConditionTrue(r.variant.Status.Conditions, v1alpha1.ConditionReady) {
		return
	}
	r.store.Settle()
	if open, _ := r.newest(*r.variant.Spec.Downstream); open != nil && publishable(open) && len(r.reverts(open)) == 0 {
		r.approve(open.Name)
		r.reconcile()
	}
}

func (r *releases) reconcileSet() {
	targets := []metav1.PartialObjectMetadata{labelled(fanout.RepositoryKind, "edge", nil), labelled(fanout.RepositoryKind, "west", nil)}
	for _, site := range siteNames {
		if ring := r.rings[site]; ring != "" {
			targets = append(targets, labelled(siteKind, site, map[string]string{"ring": ring, "repo": siteRepos[site]}))
		}
		if r.rings[site] == "canary" {
			r.tried[[2]string{site, r.wanted()}] = true
		}
	}
	plan := r.planSet(targets, agents{r})
	if plan.Wave != 1 && !r.failed[r.wanted()] {
		r.through[r.wanted()] = true
	}
	r.carryOut(plan)
}

func destinationOf(site string) v1alpha1.Downstream {
	return v1alpha1.Downstream{Repo: siteRepos[site], Package: "site-" + site}
}

func childOf(site string) string { return "set-" + siteRepos[site] + "-site-" + site }

// checkPublications looks at each revision once. A person's, and a rollback, bring no release of the set's.
func (r *releases) checkPublications() {
	for _, site := range siteNames {
		for _, revision := range r.revisions(destinationOf(site)) {
			if revision.Spec.Revision <= 0 || r.seen[revision.Name] {
				continue
			}
			r.seen[revision.Name] = true
			release := releaseIn(r.files(revision.Name))
			require.False(r, r.failed[release] && !r.tried[[2]string{site, release}], "%s has %s, which has failed", revision.Name, release)
		}
	}
}

func (r *releases) settle(rounds int) {
	for range rounds {
		r.reconcileSet()
		for _, name := range r.living() {
			r.focus(name)
			r.resync()
			time.Sleep(time.Hour)
			r.reconcile()
			r.unblock()
			r.approveAsNephio()
		}
		r.checkPublications()
	}
}

// checkFixArrives makes sure that no failure holds the fleet for good.
func (r *releases) checkFixArrives() {
	r.note("the fix")
	r.rings = map[string]string{sickSite: "canary", "b": "canary", "c": "rest", "d": "rest"}
	r.changeTemplate()
	for round := 0; round == 0 || r.set.Status.Releases[0].State != v1alpha2.ReleaseGood || len(r.living()) < len(siteNames); round++ {
		require.Less(r, round, 12, "the fix does not arrive")
		r.settle(1)
	}
	r.settle(2)
	for _, site := range siteNames {
		_, latest := r.newest(destinationOf(site))
		require.Equal(r, r.wanted(), releaseIn(r.files(latest.Name)), site)
		require.Empty(r, r.reverts(latest), site)
	}
}

// agents report on what each child says that it has published. They are slow at times, and out of reach at others.
type agents struct{ *releases }

func (a agents) Object(_ fanout.CheckedKind, site string) (*unstructured.Unstructured, error) {
	if a.chance(10) {
		return nil, errFault
	}
	child, state := a.subjects[childOf(site)].variant, "well"
	resources, err := a.store.GetResources(a.Context(), namespace, child.Status.Published.Name)
	if err != nil {
		return nil, err
	}
	switch release := releaseIn(resources.Spec.Resources); {
	case a.chance(15):
		state = "pending"
	case site == sickSite && a.bad[release]:
		state = "failed"
		if release == a.wanted() && a.rings[site] == "canary" && !a.through[release] && fanout.HealthOf(child).Published && a.isPinnedToWanted(child) {
			a.note("  %s has failed", release)
			a.failed[release] = true
		}
	}
	return &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{"state": state}}}, nil
}

// isPinnedToWanted is false for a child that has yet to be given back the release which it happens to run.
func (a agents) isPinnedToWanted(child *v1alpha1.PackageVariant) bool {
	return slices.ContainsFunc(child.Spec.Release.PinnedSources(), func(pin v1alpha1.PinnedSource) bool {
		return pin.Digest == fanout.SnapshotOfSource(pin.ObjectReference, a.sourceObject(pin.ObjectReference)).Digest
	})
}

func (agents) OtherCommits(v1alpha1.Downstream, *v1alpha1.PublishedRevision) (fanout.OtherCommits, error) {
	return fanout.OtherCommits{}, nil
}

func (agents) Trail(fanout.CheckedKind, string, *v1alpha1.PublishedRevision) *health.Trail {
	return &health.Trail{}
}

func (agents) Now() time.Time        { return time.Now() }
func (agents) PlanAgainAt(time.Time) {}
