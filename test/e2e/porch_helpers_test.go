package e2e

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// cloneByHand clones v1 of bp/app into the Space's package, as a person does.
func cloneByHand(s *Space, workspace string) *porch.PackageRevision {
	revision := s.NewRevision(workspace, testenv.CloneTask(release1))
	s.Create(revision)
	return revision
}

func tryCreate(s *Space, workspace string, task porch.Task) error {
	return s.Client.Create(s.Context(), s.NewRevision(workspace, task))
}

func tryGet(s *Space, name string) error {
	return s.Client.Get(s.Context(), client.ObjectKey{Name: name}, &porch.PackageRevision{})
}

func mergePatch(text string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(text))
}

func resourcesOf(s *Space, name string) *porch.PackageRevisionResources {
	resources := &porch.PackageRevisionResources{}
	s.Get(name, resources)
	return resources
}

func selected(s *Space, options ...client.ListOption) []string {
	var list porch.PackageRevisionList
	require.NoError(s, s.Client.List(s.Context(), &list, options...))
	var names []string
	for _, revision := range list.Items {
		names = append(names, revision.Name)
	}
	return names
}

// refused asserts that the server answered with a code, and with a message that contains text.
func refused(s *Space, err error, code int32, text string) metav1.Status {
	var answer *apierrors.StatusError
	require.ErrorAs(s, err, &answer)
	assert.Equal(s, code, answer.ErrStatus.Code, answer.ErrStatus.Message)
	assert.Contains(s, answer.ErrStatus.Message, text)
	return answer.ErrStatus
}

// announced returns what the watch says, as "TYPE name", about the changes that act makes.
func announced(s *Space, act func()) []string {
	watcher, err := s.Env.Client.Watch(s.Context(), &porch.PackageRevisionList{}, client.InNamespace(s.Namespace))
	require.NoError(s, err)
	defer watcher.Stop()
	// until makes a package as a marker, and reads the events that come before it.
	until := func(marker string) (events []string) {
		last := s.At("bp", marker).Draft("w")
		for {
			select {
			case event := <-watcher.ResultChan():
				revision, ok := event.Object.(*porch.PackageRevision)
				require.True(s, ok, "the watch ended with %v", event)
				if revision.Name == last {
					return events
				}
				if event.Type != watch.Bookmark && revision.Spec.Repository != "bp" {
					events = append(events, string(event.Type)+" "+revision.Name)
				}
			case <-time.After(testenv.Timeout):
				require.FailNow(s, "the watch did not announce "+last)
			}
		}
	}
	// The first marker may be part of the initial list, which has no order.
	until("listed")
	until("before")
	act()
	return until("after")
}
