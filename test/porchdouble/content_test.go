package porchdouble_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/test/porchdouble"
)

func TestAFileThatIsNotUTF8ArrivesCorrupted(t *testing.T) {
	resources, err := newStore(t, porchdouble.Options{}).GetResources(t.Context(), namespace, "bp.app.v1")
	require.NoError(t, err)
	assert.Equal(t, "caf\uFFFD", resources.Spec.Resources["latin1.txt"])
}

func TestCallersGetCopies(t *testing.T) {
	store := newStore(t, porchdouble.Options{})
	created := create(t, store, "app")
	want := created.DeepCopy()
	created.Labels["a"], created.Spec.PackageMetadata.Annotations["marker"], created.Status.UpstreamLock.Git.Ref = "", "", ""
	assert.Equal(t, want, get(t, store, draftName))
}

// BenchmarkCloneAndWrite shows that a package costs the same however many its repository holds.
func BenchmarkCloneAndWrite(b *testing.B) {
	for _, others := range []int{0, 10000} {
		b.Run(fmt.Sprintf("beside %d packages", others), func(b *testing.B) {
			store := newStore(b, porchdouble.Options{})
			for i := range others {
				create(b, store, fmt.Sprintf("other%d", i))
			}
			for b.Loop() {
				create(b, store, "app")
				_, err := store.PatchResources(b.Context(), namespace, draftName, []byte(`{"spec":{"resources":{"a.txt":"a"}}}`))
				require.NoError(b, err)
				_, err = store.List(b.Context(), porchdouble.Filter{Namespace: namespace, Repository: "edge", Package: "app"})
				require.NoError(b, err)
				_, err = store.Delete(b.Context(), namespace, draftName)
				require.NoError(b, err)
			}
		})
	}
}
