package cluster

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// Halt is what keeps a set or a variant from its release.
type Halt struct {
	// What names the release, and Why says what is held against it.
	What string
	Why  []Blocker

	object  client.Object
	request string
}

// HaltOfSet returns nil unless the set's newest release has failed, or a failing child holds it.
func (c *Cluster) HaltOfSet(ctx context.Context, namespace, name string) (*Halt, error) {
	sets, _, err := c.named(ctx, Selection{Namespace: namespace, Set: name})
	if err != nil {
		return nil, err
	}
	set := &sets[0]
	state, blockers := stateOf(set, set.Spec.Suspend, set.Status.Conditions)
	if state != Stalled && state != Ready && blockers[0].Reason != v1alpha2.ReasonRolloutHalted && blockers[0].Reason != v1alpha2.ReasonRollingOut {
		return nil, fmt.Errorf("the set %s cannot be resumed now: %s", name, blockers[0])
	}
	if len(set.Status.Releases) == 0 || len(set.Status.Failures) == 0 || set.Status.CurrentWave == 0 && set.Status.Releases[0].State != v1alpha2.ReleaseFailed {
		return nil, nil
	}
	latest := set.Status.Releases[0]
	request := fanout.ResumeRequest(latest.Number, time.Now().UTC().Format(time.RFC3339Nano))
	return &Halt{fmt.Sprintf("release %d of the set %s", latest.Number, name), failureBlockers(set), set, request}, nil
}

// HaltOfVariant returns nil unless the variant is rolled back.
func (c *Cluster) HaltOfVariant(ctx context.Context, namespace, name string) (*Halt, error) {
	_, variants, err := c.named(ctx, Selection{Namespace: namespace, Variants: []string{name}})
	if err != nil {
		return nil, err
	}
	variant := &variants[0]
	last := variant.Status.Rollback
	if last == nil || last.Ended {
		return nil, nil
	}
	if owner := v1alpha2.ControllingSet(variant); owner != nil {
		return nil, fmt.Errorf("%s is a child of the set %s; resume that, which takes the waves", name, owner.Name)
	}
	return &Halt{"what the variant " + name + " wants", []Blocker{{v1alpha1.ReasonRolledBack, last.Name + " took it back"}}, variant, last.Name}, nil
}

// Resume asks the controller to go on. The request names the release, so that it ends no later halt.
func (c *Cluster) Resume(ctx context.Context, halt *Halt) error {
	before := halt.object.DeepCopyObject().(client.Object)
	halt.object.SetAnnotations(labels.Merge(before.GetAnnotations(), map[string]string{v1alpha1.ResumeAnnotation: halt.request}))
	if err := c.kube.Patch(ctx, halt.object, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("annotating %s: %w", before.GetName(), err)
	}
	return nil
}
