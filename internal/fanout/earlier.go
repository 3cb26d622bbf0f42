package fanout

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// earlierReleases gives new targets what their waves run. It expands each release that it needs once.
type earlierReleases struct {
	*rollout
	expanded map[int64]map[v1alpha1.Downstream]*child
}

// runBy returns the newest release that a wave has finished, or nil. Once one has failed, only a good one will do.
func (h *History) runBy(wave int) *release {
	var failed bool
	for i := range h.Releases {
		r := &h.Releases[i]
		if failed = failed || r.State == v1alpha2.ReleaseFailed; r.State == v1alpha2.ReleaseGood || !failed && r.Waves > wave {
			return r
		}
	}
	return nil
}

// create returns the write of a new member that does not get the newest release in its turn, or nil if it must wait for that.
func (e *earlierReleases) create(m *member) *Write {
	runs := e.history.runBy(m.wave)
	var wanted *child
	switch {
	case runs == nil:
	case runs != e.history.latest():
		wanted = e.childrenOf(runs)[*m.spec.Downstream]
	case runs.State != v1alpha2.ReleaseGood && !e.observed.UpstreamGone:
		wanted = m.child // It needs no window, and no earlier wave.
	}
	if wanted == nil {
		return nil
	}
	w, arrival := m.newWrite(wanted.spec), Arrival{Release: runs.Number, Earlier: true}
	for _, source := range runs.Sources {
		e.sources.learn(source.ObjectReference)
	}
	if pins := e.sources.pins(wanted.spec, nil, &v1alpha1.ReleaseOrder{Sources: runs.Sources}); len(pins) > 0 {
		w.wanted.spec.Release = &v1alpha1.ReleaseOrder{Sources: pins}
	}
	if wanted.branch != "" {
		e.pinBranch(&w.wanted.spec, &arrival, m, wanted.branch, runs.BranchCommit)
	}
	w.arrivals = Arrivals{arrival}
	return &w
}

func (e *earlierReleases) childrenOf(past *release) map[v1alpha1.Downstream]*child {
	if children, found := e.expanded[past.Number]; found {
		return children
	}
	if e.expanded == nil {
		e.expanded = map[int64]map[v1alpha1.Downstream]*child{}
	}
	children, err := e.expand(past)
	if err != nil {
		e.plan.Unserved = fmt.Errorf("a new target waits, because release %d cannot be given to it: %w", past.Number, err)
	}
	e.expanded[past.Number] = map[v1alpha1.Downstream]*child{}
	for _, c := range children {
		e.expanded[past.Number][*c.spec.Downstream] = c
	}
	return e.expanded[past.Number]
}

// expand evaluates a release's templates for today's targets.
func (e *earlierReleases) expand(past *release) ([]*child, error) {
	data, err := e.observed.Snapshot(past.Templates)
	if err != nil {
		return nil, err
	}
	templates, err := TemplatesOfSnapshot(data)
	if err != nil {
		return nil, err
	}
	set := &v1alpha2.PackageVariantSet{ObjectMeta: e.set.ObjectMeta, Spec: templates.Spec}
	set.Spec.Targets, set.Spec.Rollout = nil, e.set.Spec.Rollout
	for i, target := range e.set.Spec.Targets {
		if at := formerEntry(target, i, len(e.set.Spec.Targets), templates.Spec.Targets); at >= 0 {
			target.Template = templates.Spec.Targets[at].Template
			set.Spec.Targets = append(set.Spec.Targets, target)
		}
	}
	if len(set.Spec.Targets) == 0 {
		return nil, nil
	}
	compiled, mistakes := Compile(set)
	if compiled == nil {
		return nil, mistakes.ToAggregate()
	}
	in := e.observed.Targets
	in.Upstream = templates.Upstream
	return compiled.Expand(in).children, nil
}

// formerEntry finds what an entry of spec.targets was in a release, or returns -1. Entries have
// no names, so it goes by what they choose, then by their templates, and then by their places.
func formerEntry(now v1alpha2.Target, index, count int, former []v1alpha2.Target) int {
	choosesTheSame := func(was v1alpha2.Target) bool {
		was.Template = now.Template
		return equality.Semantic.DeepEqual(was, now)
	}
	hasTheSameTemplate := func(was v1alpha2.Target) bool { return equality.Semantic.DeepEqual(was.Template, now.Template) }
	for _, matches := range []func(v1alpha2.Target) bool{choosesTheSame, hasTheSameTemplate} {
		if at := slices.IndexFunc(former, matches); at >= 0 {
			return at
		}
	}
	if count == len(former) {
		return index
	}
	return -1
}
