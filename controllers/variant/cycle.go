package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

var errUpstreamCycle = errors.New("variants follow each other in a cycle, so each new revision would cause another")

// checkCycle fails if what the variant publishes comes back to it as a new upstream revision.
// A cycle with a pinned upstream in it comes to rest, and is allowed.
func (p *pass) checkCycle(ctx context.Context) error {
	if p.Surroundings == nil {
		return nil
	}
	cycle, err := p.findCycle(ctx, []*v1alpha1.PackageVariant{p.variant}, map[string]bool{})
	if err != nil || cycle == nil {
		return err
	}
	links := make([]string, len(cycle))
	for i, v := range cycle {
		links[i] = fmt.Sprintf("%s makes %s/%s from %s/%s", v.Name, v.Spec.Downstream.Repo, v.Spec.Downstream.Package, v.Spec.Upstream.Repo, v.Spec.Upstream.Package)
	}
	return fmt.Errorf("%w: %s; replace spec.upstream.track with a fixed revision in one of them, or in its set", errUpstreamCycle, strings.Join(links, ", "))
}

// findCycle extends a chain of variants, each of which follows the next, until it is back at the first.
func (p *pass) findCycle(ctx context.Context, chain []*v1alpha1.PackageVariant, visited map[string]bool) ([]*v1alpha1.PackageVariant, error) {
	last := chain[len(chain)-1]
	if last.Spec.Upstream == nil || last.Spec.Suspend || last.DeletionTimestamp != nil {
		return nil, nil
	}
	writers, err := p.Surroundings.Writers(ctx, last.Namespace, v1alpha1.Downstream{Repo: last.Spec.Upstream.Repo, Package: last.Spec.Upstream.Package})
	if err != nil || len(writers) == 0 {
		return nil, err
	}
	if tracks, err := p.Surroundings.Tracks(ctx, last); err != nil || !tracks {
		return nil, err
	}
	for i := range writers {
		writer := &writers[i]
		if writer.Name == p.variant.Name && p.variant.Spec.Downstream != nil {
			return chain, nil
		}
		if visited[writer.Name] {
			continue
		}
		visited[writer.Name] = true
		if cycle, err := p.findCycle(ctx, append(slices.Clip(chain), writer), visited); err != nil || cycle != nil {
			return cycle, err
		}
	}
	return nil, nil
}

func isInCycle(variant *v1alpha1.PackageVariant) bool {
	ready := meta.FindStatusCondition(variant.Status.Conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonUpstreamCycle
}
