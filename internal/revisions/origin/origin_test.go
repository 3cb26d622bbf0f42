package origin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

const catalog = "https://example.com/catalog.git"

var commit = strings.Repeat("a", 40)

func repository(name, address, directory string) porch.Repository {
	r := porch.Repository{Spec: porch.RepositorySpec{Git: &porch.GitRepository{Repo: address, Directory: directory, SecretRef: porch.SecretRef{Name: name}}}}
	r.Name = name
	return r
}

func variantOf(repo string) *v1alpha1.PackageVariant {
	return &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{Upstream: &v1alpha1.Upstream{Repo: repo, Package: "app"}}}
}

func revision(number int64, workspace, ref string) porch.PackageRevision {
	return porch.PackageRevision{
		Spec:   porch.RevisionSpec{PackageName: "app", WorkspaceName: workspace, Revision: number, Lifecycle: porch.Published},
		Status: porch.RevisionStatus{SelfLock: &porch.Lock{Git: &porch.GitLock{Repo: catalog, Directory: "app", Ref: ref, Commit: commit}}},
	}
}

func tag(name string) porch.PackageRevision    { return revision(-1, name, "app/"+name) }
func branch(name string) porch.PackageRevision { return revision(-1, name, name) }

func TestPath(t *testing.T) {
	for _, c := range []struct{ why, directory, ref, want string }{
		{"Porch's lock of a tag", "app", "gcp/app/v1", "gcp/app"},
		{"Porch's lock of a branch", "app", "main", "sandbox/app"},
		{"kpt's lock", "/gcp/app", "main", "gcp/app"},
		{"a clone of a commit has the whole path", "app", commit, "app"},
		{"half a name is no folder", "pp", "gcp/app/v1", "pp"},
	} {
		assert.Equal(t, c.want, Path(kptfile.Lock{Directory: c.directory, Ref: c.ref, Commit: commit}, "sandbox/app"), c.why)
	}
}

func TestAFullLockIsReadBackAsItsOwnPath(t *testing.T) {
	head := branch("main")
	for _, directory := range []string{"/", "/sandbox", "gcp/", "/gcp/sandbox"} {
		from := repository("r", catalog, directory)
		lock := plan.SelfLock(WithFullLock(&head, &from, "gcp/sandbox/app"))
		assert.Equal(t, PathIn(&from, "app"), Path(lock, "gcp/sandbox/app"))
	}
}

func TestClonedFrom(t *testing.T) {
	folders := []porch.Repository{repository("gcp", catalog, "/gcp"), repository("sandbox", catalog, "/sandbox"), repository("other", "https://example.com/other", "/x")}
	lock := &kptfile.Lock{Repo: catalog, Directory: "app", Ref: "main", Commit: commit}
	switched := variantOf("gcp")
	switched.Status.Upstream = &v1alpha1.ResolvedUpstream{Name: "sandbox.app.main", WorkspaceName: "main", Commit: commit}
	assert.Equal(t, "sandbox/app", ClonedFrom(switched, lock, folders), "status tells what the spec was")
	assert.Equal(t, "gcp/app", ClonedFrom(variantOf("gcp"), lock, folders))
	assert.Equal(t, "sandbox/app", ClonedFrom(variantOf("other"), lock, folders[1:]))
	switched.Status.ClonedFrom = "recorded/app"
	assert.Equal(t, "recorded/app", ClonedFrom(switched, lock, folders))
	assert.Equal(t, "gcp/app", ClonedFrom(switched, nil, folders), "a new package starts afresh")
}

func TestOnlyRegisteredAddressesAreCloned(t *testing.T) {
	registered := []porch.Repository{repository("site", "https://example.com/site", "/"), repository("mirror", "https://example.com/mirror", "/gcp")}
	lock := kptfile.Lock{Repo: catalog, Directory: "gcp/app", Ref: "main", Commit: commit}
	mirror := porch.GitPackage{Repo: "https://example.com/mirror", Ref: commit, Directory: "gcp/app", SecretRef: porch.SecretRef{Name: "mirror"}}
	assert.Equal(t, []porch.GitPackage{mirror}, Addresses(lock, Views(lock, variantOf("mirror"), registered)))

	registered = append(registered, repository("elsewhere", strings.TrimSuffix(catalog, ".git"), "/sandbox"))
	own := porch.GitPackage{Repo: "https://example.com/catalog", Ref: commit, Directory: "gcp/app", SecretRef: porch.SecretRef{Name: "elsewhere"}}
	assert.Equal(t, []porch.GitPackage{own, mirror}, Addresses(lock, Views(lock, variantOf("mirror"), registered)))

	lock.Commit = "sha256-of-a-build"
	assert.Empty(t, Addresses(lock, Views(lock, variantOf("mirror"), registered)))
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		older, newer porch.PackageRevision
		want         int
	}{
		{revision(1, "v9", "app/v1"), revision(2, "fix", "app/v2"), -1},
		{revision(1, "first", "app/v1"), tag("v2.0.0"), -1},
		{tag("v2.9.0"), tag("v2.10.0"), -1},
		{branch("v5"), branch("v6"), -1},
		{tag("v2.0.0"), branch("main"), -1},
		{branch("v6"), branch("main"), -1},
		{branch("stable"), branch("main"), 0},
		{branch("stable"), branch("v6"), 0},
	} {
		assert.Equal(t, c.want, Compare(&c.older, &c.newer), c.older.Spec.WorkspaceName)
		assert.Equal(t, -c.want, Compare(&c.newer, &c.older), c.older.Spec.WorkspaceName)
	}
}

func TestNewerTag(t *testing.T) {
	latest := v1alpha1.Upstream{Track: v1alpha1.TrackLatest}
	revisions := []porch.PackageRevision{branch("v6"), revision(2, "v2", "app/v2"), tag("v1.5.0"), tag("v9.0.0-rc1"), tag("stable")}
	assert.Empty(t, NewerTag(latest, revisions))
	revisions = append(revisions, tag("v3.0.0"), tag("v2.1.0"))
	assert.Contains(t, NewerTag(latest, revisions), "the tag v3.0.0 is newer")
	assert.Empty(t, NewerTag(v1alpha1.Upstream{Track: "^2"}, revisions))
}
