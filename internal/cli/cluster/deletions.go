package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Deletion is a package whose variant has gone or moved, with the revisions whose deletion waits for a person.
type Deletion struct {
	Namespace string `json:"namespace"`
	v1alpha1.Downstream
	// Revisions are in the order in which they are deleted.
	Revisions []Revision `json:"revisions"`
}

func (d Deletion) key() porch.PackageKey {
	return porch.PackageKey{Namespace: d.Namespace, Repo: d.Repo, Package: d.Package}
}

// ReviewDeletions returns what awaits deletion in the selection's namespace, or among the packages of its set.
func (c *Cluster) ReviewDeletions(ctx context.Context, selection Selection) ([]Deletion, error) {
	if selection.NarrowsVariants() {
		return nil, errors.New("--wave, -l and --variant choose among variants, and those of these revisions have gone; name a set, or nothing")
	}
	sets, _, err := c.named(ctx, selection)
	if err != nil {
		return nil, err
	}
	index, err := c.listRevisions(ctx, selection.Namespace)
	if err != nil {
		return nil, err
	}
	return c.deletionsIn(ctx, index, selection, sets)
}

func (c *Cluster) deletionsIn(ctx context.Context, index revisionIndex, selection Selection, sets []v1alpha2.PackageVariantSet) ([]Deletion, error) {
	chosen := []types.UID{""}
	if selection.Set != "" {
		chosen = nil
		for _, set := range sets {
			chosen = append(chosen, set.UID)
		}
	}
	var deletions []Deletion
	for key, revisions := range index {
		for _, set := range chosen {
			deletion := Deletion{Namespace: key.Namespace, Downstream: v1alpha1.Downstream{Repo: key.Repo, Package: key.Package}}
			for _, r := range plan.AwaitingDeletion(revisions, set) {
				deletion.Revisions = append(deletion.Revisions, Revision{Name: r.Name, Lifecycle: r.Spec.Lifecycle, Revision: max(r.Spec.Revision, 0)})
			}
			if len(deletion.Revisions) > 0 {
				deletions = append(deletions, deletion)
			}
		}
	}
	if len(deletions) == 0 {
		return nil, nil
	}
	wanted, err := c.wantedPackages(ctx, selection.Namespace)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(deletions, func(a, b Deletion) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Package, b.Package))
	})
	return slices.DeleteFunc(deletions, func(d Deletion) bool { return wanted[d.key()] != "" }), nil
}

// wantedPackages names the variant of each package that one wants, or has not finished releasing.
func (c *Cluster) wantedPackages(ctx context.Context, namespace string) (map[porch.PackageKey]string, error) {
	var variants v1alpha1.PackageVariantList
	if err := c.kube.List(ctx, &variants, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing PackageVariants: %w", err)
	}
	wanted := map[porch.PackageKey]string{}
	for _, variant := range variants.Items {
		want := func(target v1alpha1.Downstream) {
			wanted[Deletion{Namespace: variant.Namespace, Downstream: target}.key()] = variant.Name
		}
		if variant.Spec.Downstream != nil {
			want(*variant.Spec.Downstream)
		}
		for _, owned := range variant.Status.Owned {
			want(owned.Downstream)
		}
	}
	return wanted, nil
}

// Delete deletes the revisions of one namespace that were reviewed, and reports each package's outcome, one at a time.
// It refuses a package that a variant wants again, or of which a proposal has been withdrawn.
func (c *Cluster) Delete(ctx context.Context, namespace string, deletions []Deletion, report func(deletion Deletion, deleted []string, err error)) error {
	// A variant that comes later than this shows by the proposals that it withdraws.
	wanted, err := c.wantedPackages(ctx, namespace)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	return forEach(ctx, len(deletions), func(i int) {
		// An interrupt starts no further package, but leaves none half-way.
		deleted, err := c.deletePackage(context.WithoutCancel(ctx), deletions[i], wanted[deletions[i].key()])
		mu.Lock()
		defer mu.Unlock()
		report(deletions[i], deleted, err)
	})
}

func (c *Cluster) deletePackage(ctx context.Context, deletion Deletion, wantedBy string) (deleted []string, _ error) {
	if wantedBy != "" {
		return nil, fmt.Errorf("the variant %s wants it again", wantedBy)
	}
	for _, revision := range deletion.Revisions {
		if _, err := c.confirmDeletion(ctx, deletion.Namespace, revision.Name); err != nil {
			return nil, err
		}
	}
	for _, revision := range deletion.Revisions {
		// v1alpha1 ignores a precondition, so the last look comes just before the request.
		live, err := c.confirmDeletion(ctx, deletion.Namespace, revision.Name)
		if err == nil {
			err = c.porch.Delete(ctx, live)
		}
		// Porch may take the branch head away with the package's last revision.
		if err != nil && (len(deleted) == 0 || !errors.Is(err, porch.ErrNotFound)) {
			return deleted, err
		}
		deleted = append(deleted, revision.Name)
	}
	return deleted, nil
}

func (c *Cluster) confirmDeletion(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, error) {
	live, err := c.porch.Get(ctx, namespace, name)
	if err == nil && !plan.AwaitsDeletion(live) {
		return nil, fmt.Errorf("%s no longer awaits deletion", name)
	}
	return live, err
}
