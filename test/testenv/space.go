package testenv

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Space is one test's namespace, with the verbs of a Porch user. A verb that fails ends the test.
// Verbs that name no package are about edge/app; At gives another.
//
// A Space is a require.TestingT, so that one assertion serves both inside and outside Eventually.
type Space struct {
	require.TestingT

	Env       *Env
	Namespace string
	// Client is confined to the namespace.
	Client client.Client

	repo, pkg  string
	onV1Alpha2 bool
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// NewSpace makes a namespace whose sets, variants and repositories go when the test ends.
func (e *Env) NewSpace(t testing.TB) *Space {
	t.Helper()
	name := notInName.ReplaceAllString(strings.ToLower(t.Name()), "-")
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: name[:min(len(name), 40)] + "-"}}
	require.NoError(t, e.Client.Create(e.ctx, namespace))
	s := &Space{
		TestingT:  t,
		Env:       e,
		Namespace: namespace.Name,
		Client:    client.NewNamespacedClient(e.Client, namespace.Name),
		repo:      "edge",
		pkg:       "app",
	}
	t.Cleanup(func() { assert.NoError(t, s.clear()) })
	return s
}

// clear does not wait for a controller, because the test's own may have ended.
func (s *Space) clear() error {
	ctx, here := s.Context(), client.InNamespace(s.Namespace)
	var variants v1alpha1.PackageVariantList
	err := errors.Join(
		s.Env.Client.DeleteAllOf(ctx, metadataOf(setKind), here),
		s.Env.Client.DeleteAllOf(ctx, &porch.Repository{}, here),
		s.Env.Client.DeleteAllOf(ctx, &v1alpha1.PackageVariant{}, here),
		s.Client.List(ctx, &variants),
	)
	release := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
	for i := range variants.Items {
		err = errors.Join(err, client.IgnoreNotFound(s.Client.Patch(ctx, &variants.Items[i], release)))
	}
	return err
}

// Context returns the context for the Space's requests.
func (s *Space) Context() context.Context {
	return s.Env.ctx
}

// At returns the Space with another package as the subject of its verbs.
func (s *Space) At(repo, pkg string) *Space {
	moved := *s
	moved.repo, moved.pkg = repo, pkg
	return &moved
}

// Eventually repeats check until nothing in it fails. It must use the Space that it is given.
func (s *Space) Eventually(check func(s *Space)) {
	require.EventuallyWithT(s.TestingT, func(c *assert.CollectT) {
		attempt := *s
		attempt.TestingT = c
		check(&attempt)
	}, Timeout, pollInterval)
}

// Expect waits until get returns want.
func Expect[T any](s *Space, want T, get func(*Space) T) {
	s.Eventually(func(s *Space) { assert.Equal(s, want, get(s)) })
}

// Get reads the named object of the namespace into object.
func (s *Space) Get(name string, object client.Object) {
	require.NoError(s, s.Client.Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: name}, object))
}

// Create creates an object in the namespace.
func (s *Space) Create(object client.Object) {
	require.NoError(s, s.Client.Create(s.Context(), object))
}

// Delete deletes an object of the namespace, and does not wait for its finalizers.
func (s *Space) Delete(object client.Object) {
	require.NoError(s, s.Client.Delete(s.Context(), object))
}

// Kubectl runs kubectl in the namespace and returns its output.
func (s *Space) Kubectl(stdin string, args ...string) string {
	text, err := s.Env.Kubectl(stdin, append([]string{"--namespace", s.Namespace}, args...)...)
	require.NoError(s, err, text)
	return text
}

// Source creates a ConfigMap, or replaces its data.
func (s *Space) Source(name string, data map[string]string) *corev1.ConfigMap {
	source := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: data}
	if s.Client.Update(s.Context(), source) != nil {
		s.Create(source)
	}
	return source
}

// Repo registers a deployment repository, which edits may change first, and waits until it is ready.
// One that was registered before keeps its content.
func (s *Space) Repo(name string, edits ...func(*porch.Repository)) *porch.Repository {
	url, err := s.Env.porch.newGitRepository(s.Namespace, name)
	require.NoError(s, err)
	repository := &porch.Repository{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       porch.RepositorySpec{Type: "git", Deployment: true, Git: &porch.GitRepository{Repo: url, Branch: "main", Directory: "/"}},
	}
	if s.onV1Alpha2 {
		repository.Annotations = map[string]string{porch.MigrationAnnotation: "true"}
	}
	for _, edit := range edits {
		edit(repository)
	}
	s.Create(repository)
	s.Eventually(func(s *Space) {
		s.Get(name, repository)
		assert.True(s, meta.IsStatusConditionTrue(repository.Status.Conditions, "Ready"), "repository %s: %v", name, repository.Status)
	})
	return repository
}

// Blueprints is an edit for Repo: the repository's packages are not deployed.
func Blueprints(repository *porch.Repository) {
	repository.Spec.Deployment = false
}

// SetUnreachable cuts a repository off from its git server, or undoes that, and waits until Porch has noticed.
func (s *Space) SetUnreachable(repo string, unreachable bool) {
	s.Env.porch.setUnreachable(s.Namespace, repo, unreachable)
	var syncAt time.Time
	s.Eventually(func(s *Space) {
		err := s.Client.Get(s.Context(), client.ObjectKey{Name: repo + ".none.none"}, &porch.PackageRevision{})
		if apierrors.IsNotFound(err) != unreachable {
			return
		}
		// The real Porch answers from its cache until it next syncs the repository.
		if time.Since(syncAt) > 2*time.Second {
			syncAt = time.Now().Add(2 * time.Second)
			patch := fmt.Appendf(nil, `{"spec":{"sync":{"runOnceAt":%q}}}`, syncAt.UTC().Format(time.RFC3339))
			repository := &porch.Repository{ObjectMeta: metav1.ObjectMeta{Name: repo}}
			require.NoError(s, s.Client.Patch(s.Context(), repository, client.RawPatch(types.MergePatchType, patch)))
		}
		require.Fail(s, "Porch has not noticed the change", "it answers %v", err)
	})
}

// SetDelay slows each later request to a repository.
func (s *Space) SetDelay(repo string, delay time.Duration) {
	s.Env.porch.setDelay(s.Namespace, repo, delay)
}

// Requests is Env.Requests for the namespace.
func (s *Space) Requests() map[string]int {
	counts, err := s.Env.Requests(s.Namespace)
	require.NoError(s, err)
	return counts
}

// Writes counts the controller's requests to change anything in the namespace's packages.
func (s *Space) Writes() int {
	writes := 0
	for request, n := range s.Requests() {
		if verb, _, _ := strings.Cut(request, " "); verb != "get" && verb != "list" && verb != "watch" {
			writes += n
		}
	}
	return writes
}

// Events returns the events about the named object.
func (s *Space) Events(name string) []corev1.Event {
	var events corev1.EventList
	require.NoError(s, s.Client.List(s.Context(), &events, client.MatchingFields{"involvedObject.name": name}))
	return events.Items
}
