package variantset

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/controller/snapshots"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// historyKey is the key of the one snapshot that changes. The key of every other is its digest.
const historyKey = "history"

// savedSnapshots mirrors a set's snapshots, which only this process writes.
type savedSnapshots struct {
	history *fanout.History
	// encoded is the history as it is stored.
	encoded []byte
	keys    sets.Set[string]
	// sources are those that the last plan read.
	sources map[v1alpha1.ObjectReference]readSource
}

// readSource is an object's snapshot at one resourceVersion. Its data is dropped once it is stored.
type readSource struct {
	version string
	fanout.Snapshot
}

func (r *reconciler) snapshots() *snapshots.Store { return snapshots.NewStore(r.client, r.live) }

func (p *pass) loadSnapshot(ctx context.Context, key string) ([]byte, error) {
	return p.snapshots().Load(ctx, p.set.Namespace, p.set.UID, key)
}

// loadHistory reads what the set remembers, unless this process has it.
func (p *pass) loadHistory(ctx context.Context) error {
	if p.memory.saved != nil && !p.checkRequested() {
		return nil
	}
	keys, err := p.snapshots().Keys(ctx, p.set)
	if err != nil {
		return err
	}
	loaded := &savedSnapshots{history: &fanout.History{}, keys: keys}
	if keys.Has(historyKey) {
		if loaded.encoded, err = p.loadSnapshot(ctx, historyKey); err != nil {
			return err
		}
		if err := json.Unmarshal(loaded.encoded, loaded.history); err != nil {
			return fmt.Errorf("the ReleaseSnapshot %s-%s is damaged (%w); if you delete it, the set forgets its releases", p.set.UID, historyKey, err)
		}
	}
	p.memory.saved = loaded
	return nil
}

// sourceReader returns a function that gives one plan the digest of each source. Only an object that has changed costs a request.
func (p *pass) sourceReader(ctx context.Context) func(v1alpha1.ObjectReference) (string, error) {
	saved := p.memory.saved
	last := saved.sources
	saved.sources = make(map[v1alpha1.ObjectReference]readSource, len(last))
	return func(ref v1alpha1.ObjectReference) (string, error) {
		if read, found := saved.sources[ref]; found {
			return read.Digest, nil
		}
		p.tracker.watchSource(p.memory, schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), ref.Name)
		version, err := p.Objects.Version(ctx, p.set.Namespace, ref)
		read, found := last[ref]
		if err == nil && (!found || read.version != version || read.Data == nil && read.Digest != "" && !saved.keys.Has(read.Digest)) {
			object, getErr := p.Objects.Get(ctx, p.set.Namespace, ref)
			read, err = readSource{version, fanout.SnapshotOfSource(ref, object)}, getErr
		}
		if err != nil {
			// The children report a kind that may not be read, and its watch announces when it may.
			_, forbidden := errors.AsType[*objects.ForbiddenError](err)
			p.recheck = p.recheck || !forbidden && !errors.Is(err, objects.ErrNotAllowed)
			return "", err
		}
		if saved.keys.Has(read.Digest) {
			read.Data = nil
		}
		saved.sources[ref] = read
		return read.Digest, nil
	}
}

// saveHistory stores what a plan's writes rest on: first the snapshots, then the history that refers to them.
func (p *pass) saveHistory(ctx context.Context, needed sets.Set[string]) error {
	saved, templates := p.memory.saved, p.memory.expansion.Templates()
	unsaved := map[string][]byte{templates.Digest: templates.Data}
	for _, source := range saved.sources {
		unsaved[source.Digest] = source.Data
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for digest := range needed.Difference(saved.keys) {
		if data := unsaved[digest]; data != nil {
			group.Go(func() error {
				err := p.snapshots().Save(ctx, p.set, digest, data)
				if mu.Lock(); err == nil {
					saved.keys.Insert(digest)
				}
				mu.Unlock()
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	encoded, err := json.Marshal(p.plan.History)
	if err != nil || bytes.Equal(encoded, saved.encoded) {
		return err
	}
	// The process keeps a history that it could not store, so that a failure which it saw still counts.
	saved.history, saved.encoded = p.plan.History, nil
	if err := p.snapshots().Save(ctx, p.set, historyKey, encoded); err != nil {
		return err
	}
	saved.encoded = encoded
	return nil
}

// deleteSnapshots removes those that nothing refers to.
func (p *pass) deleteSnapshots(ctx context.Context, needed sets.Set[string]) error {
	saved := p.memory.saved
	for digest := range saved.keys.Difference(needed).Delete(historyKey) {
		if err := p.snapshots().Delete(ctx, p.set, digest); err != nil {
			return err
		}
		saved.keys.Delete(digest)
	}
	return nil
}
