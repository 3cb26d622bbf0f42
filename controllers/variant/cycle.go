package variant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cycle"
)

var errUpstreamCycle = errors.New("variants follow each other in a cycle, so each new revision would cause another")

// checkCycle fails if what the variant publishes comes back to it as a new upstream revision.
// A cycle with a pinned upstream in it comes to rest, and is allowed.
func (p *pass) checkCycle(ctx context.Context) error {
	variants := map[string]*v1alpha1.PackageVariant{p.variant.Name: p.variant}
	ring, err := cycle.Through(p.variant.Name, func(name string) (names []string, _ error) {
		writers, err := p.followedBy(ctx, variants[name])
		for i := range writers {
			names = append(names, writers[i].Name)
			if variants[writers[i].Name] == nil {
				variants[writers[i].Name] = &writers[i]
			}
		}
		return names, err
	})
	if err != nil || ring == nil {
		return err
	}
	links := make([]string, len(ring))
	for i, name := range ring {
		spec := variants[name].Spec
		links[i] = fmt.Sprintf("%s makes %s/%s from %s/%s", name, spec.Downstream.Repo, spec.Downstream.Package, spec.Upstream.Repo, spec.Upstream.Package)
	}
	return fmt.Errorf("%w: %s; replace spec.upstream.track with a fixed revision in one of them, or in its set", errUpstreamCycle, strings.Join(links, ", "))
}

// followedBy returns the variants whose new revisions a variant takes by itself.
func (p *pass) followedBy(ctx context.Context, variant *v1alpha1.PackageVariant) ([]v1alpha1.PackageVariant, error) {
	spec := variant.Spec
	if spec.Upstream == nil || spec.Downstream == nil || spec.Suspend || variant.DeletionTimestamp != nil {
		return nil, nil
	}
	writers, err := p.Surroundings.Writers(ctx, variant.Namespace, v1alpha1.Downstream{Repo: spec.Upstream.Repo, Package: spec.Upstream.Package})
	if err != nil || len(writers) == 0 {
		return nil, err
	}
	if tracks, err := p.Surroundings.Tracks(ctx, variant); err != nil || !tracks {
		return nil, err
	}
	return writers, nil
}

func isInCycle(variant *v1alpha1.PackageVariant) bool {
	ready := meta.FindStatusCondition(variant.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonUpstreamCycle
}
