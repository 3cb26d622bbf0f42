package variantset

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

const (
	specKey    = "f:spec"
	suspendKey = "f:suspend"
)

// fieldTree is the FieldsV1 format of managedFields.
type fieldTree map[string]fieldTree

func (t fieldTree) merge(other fieldTree) {
	for key, subtree := range other {
		if t[key] == nil {
			t[key] = fieldTree{}
		}
		t[key].merge(subtree)
	}
}

// becomeSpecManager makes the set the only manager of a child's spec, apart from suspend. Server-side
// apply removes only fields that nobody else manages, so a field that Porch's own controller
// or a person wrote would otherwise outlive its removal from the template.
func (p *pass) becomeSpecManager(ctx context.Context, child *v1alpha1.PackageVariant) error {
	entries, changed, err := claimSpec(child.ManagedFields)
	if err != nil || !changed {
		return err
	}
	before := child.DeepCopy()
	child.ManagedFields = entries
	return p.client.Patch(ctx, child, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}),
		client.FieldOwner(v1alpha2.FieldManager))
}

func claimSpec(entries []metav1.ManagedFieldsEntry) (claimed []metav1.ManagedFieldsEntry, changed bool, err error) {
	own := metav1.ManagedFieldsEntry{
		Manager: v1alpha2.FieldManager, Operation: metav1.ManagedFieldsOperationApply,
		APIVersion: v1alpha1.GroupVersion.String(), FieldsType: "FieldsV1",
	}
	owned := fieldTree{}
	for _, entry := range entries {
		fields := fieldTree{}
		if err := recode(entry.FieldsV1, &fields); err != nil {
			return nil, false, err
		}
		if entry.Manager == own.Manager && entry.Operation == own.Operation && entry.Subresource == "" {
			owned.merge(fields)
			continue
		}
		for key, subtree := range fields[specKey] {
			if key != suspendKey {
				owned.merge(fieldTree{specKey: {key: subtree}})
				delete(fields[specKey], key)
				changed = true
			}
		}
		if len(fields[specKey]) == 0 {
			delete(fields, specKey)
		}
		entry.FieldsV1 = nil
		if err := recode(fields, &entry.FieldsV1); err != nil {
			return nil, false, err
		}
		if len(fields) > 0 {
			claimed = append(claimed, entry)
		}
	}
	err = recode(owned, &own.FieldsV1)
	return append(claimed, own), changed, err
}

func recode[From, To any](from From, to *To) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
