// Package snapshots stores what sets remember, in ReleaseSnapshots that go when their set does.
package snapshots

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// maxBytes bounds what a snapshot may unpack to.
const maxBytes = 64 << 20

// Store keeps data by set and key. It has no cache and no watch, so it costs nothing while no set changes.
type Store struct {
	writer client.Client
	live   client.Reader
}

// NewStore returns a Store that reads with live.
func NewStore(writer client.Client, live client.Reader) *Store { return &Store{writer, live} }

func object(namespace string, set types.UID, key string) *v1alpha2.ReleaseSnapshot {
	return &v1alpha2.ReleaseSnapshot{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: string(set) + "-" + key}}
}

// Keys returns those that a set has data for.
func (s *Store) Keys(ctx context.Context, set *v1alpha2.PackageVariantSet) (sets.Set[string], error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(v1alpha2.GroupVersion.WithKind("ReleaseSnapshotList"))
	if err := s.live.List(ctx, &list, client.InNamespace(set.Namespace), client.MatchingLabels{v1alpha2.SetLabel: string(set.UID)}); err != nil {
		return nil, fmt.Errorf("listing the set's ReleaseSnapshots (is their CRD installed?): %w", err)
	}
	keys := sets.New[string]()
	for _, item := range list.Items {
		keys.Insert(strings.TrimPrefix(item.Name, string(set.UID)+"-"))
	}
	return keys, nil
}

// Load returns the data of a key.
func (s *Store) Load(ctx context.Context, namespace string, set types.UID, key string) ([]byte, error) {
	snapshot := object(namespace, set, key)
	var data []byte
	err := s.live.Get(ctx, client.ObjectKeyFromObject(snapshot), snapshot)
	if err == nil {
		data, err = unpack(snapshot.Data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading ReleaseSnapshot %s: %w", snapshot.Name, err)
	}
	return data, nil
}

func unpack(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxBytes))
}

// Save creates or replaces the data of a key.
func (s *Store) Save(ctx context.Context, set *v1alpha2.PackageVariantSet, key string, data []byte) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(data)
	if err = cmp.Or(err, writer.Close()); err != nil {
		return err
	}
	snapshot := object(set.Namespace, set.UID, key)
	snapshot.SetGroupVersionKind(v1alpha2.GroupVersion.WithKind("ReleaseSnapshot"))
	snapshot.Data, snapshot.Labels = packed.Bytes(), map[string]string{v1alpha2.SetLabel: string(set.UID)}
	snapshot.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha2.GroupVersion.String(), Kind: v1alpha2.Kind, Name: set.Name, UID: set.UID}}
	body, err := json.Marshal(snapshot)
	if err == nil {
		err = s.writer.Patch(ctx, snapshot, client.RawPatch(types.ApplyPatchType, body), client.FieldOwner(v1alpha2.FieldManager), client.ForceOwnership)
	}
	if err != nil {
		return fmt.Errorf("writing ReleaseSnapshot %s: %w", snapshot.Name, err)
	}
	return nil
}

// Delete removes the data of a key, if there is any.
func (s *Store) Delete(ctx context.Context, set *v1alpha2.PackageVariantSet, key string) error {
	snapshot := object(set.Namespace, set.UID, key)
	if err := s.writer.Delete(ctx, snapshot); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting ReleaseSnapshot %s: %w", snapshot.Name, err)
	}
	return nil
}
