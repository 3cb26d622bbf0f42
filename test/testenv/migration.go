package testenv

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
)

// OnV1Alpha2 returns the Space with v1alpha2 as the API of the repositories that it registers.
func (s *Space) OnV1Alpha2() *Space {
	moved := *s
	moved.onV1Alpha2 = true
	return &moved
}

// Migrate puts a repository on v1alpha2, or takes it off. Its revisions show there only after a Sync.
func (s *Space) Migrate(repo string, toV1Alpha2 bool) {
	s.patchRepository(repo, `{"metadata":{"annotations":{%q:%q}}}`, porch.MigrationAnnotation, strconv.FormatBool(toV1Alpha2))
	s.Eventually(func(s *Space) {
		var list porch.PackageRevisionList
		require.NoError(s, s.Client.List(s.Context(), &list, client.MatchingFields{"spec.repository": repo}))
		require.Equal(s, toV1Alpha2, len(list.Items) == 0, "Porch has not noticed the annotation")
	})
}

// Sync asks Porch for a full sync of a repository, and does not wait for it.
func (s *Space) Sync(repo string) {
	if s.Env.Double != nil {
		s.Env.Double.Sync(s.Namespace, repo)
		return
	}
	s.patchRepository(repo, `{"spec":{"sync":{"runOnceAt":%q}}}`, time.Now().Add(2*time.Second).UTC().Format(time.RFC3339))
}

func (s *Space) patchRepository(name, format string, values ...any) {
	repository := &porch.Repository{ObjectMeta: metav1.ObjectMeta{Name: name}}
	require.NoError(s, s.Client.Patch(s.Context(), repository, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, values...))))
}

// Object returns a revision as v1alpha2 stores it.
func (s *Space) Object(name string) *porch.RevisionObject {
	object := &porch.RevisionObject{}
	s.Get(name, object)
	return object
}

// DeleteRevision deletes a revision on either API, and does not wait for Porch's controller.
func (s *Space) DeleteRevision(name string) {
	s.Eventually(func(s *Space) { require.NoError(s, s.Env.bothAPIs.Delete(s.Context(), s.Revision(name))) })
}

// connectToBothAPIs returns the client behind a Space's verbs where v1alpha2 is served.
func (e *Env) connectToBothAPIs() (*porchclient.Store, error) {
	both, err := porchclient.Connect(e.Config)
	if err == nil {
		both.UseRepositories(liveRepositories{e.Client})
	}
	return both, err
}

type liveRepositories struct{ client.Reader }

func (r liveRepositories) Repository(ctx context.Context, namespace, name string) (*porch.Repository, error) {
	repository := &porch.Repository{}
	if err := r.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, repository); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return repository, nil
}

func (r liveRepositories) Repositories(ctx context.Context, namespace string) ([]porch.Repository, error) {
	var list porch.RepositoryList
	err := r.List(ctx, &list, client.InNamespace(namespace))
	return list.Items, err
}
