package porchdouble

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
)

// revision is a package at a commit, with the metadata that Porch keeps outside git.
type revision struct {
	repo      *repository
	name      string
	pkg       string
	workspace string
	number    int64
	lifecycle porch.Lifecycle
	tasks     []porch.Task
	created   metav1.Time
	// publishedAt is zero until the revision is approved.
	publishedAt metav1.Time

	// holds is the number of the revision that was last published to a branch head.
	holds int64

	// pushed is the commit of a push that a branch head does not show.
	pushed string

	commit  string
	content *content
	// overwriteWith is what the next render on v1alpha2 starts from, in place of content.
	overwriteWith *content

	labels      map[string]string
	annotations map[string]string
	owners      []metav1.OwnerReference
	terminating *metav1.Time
}

func newRevision(repo *repository, pkg, workspace string) *revision {
	return &revision{
		repo:      repo,
		name:      RevisionName(repo.name, pkg, workspace),
		pkg:       pkg,
		workspace: workspace,
		lifecycle: porch.Draft,
		created:   metav1.Now().Rfc3339Copy(),
	}
}

func (r *revision) published() bool {
	return r.lifecycle == porch.Published || r.lifecycle == porch.DeletionProposed
}

// commit stores content under a new hash, which is unordered and the same in every run.
func (s *Store) commit(rev *revision, c *content) {
	s.commits++
	rev.commit, rev.content = hash(strconv.Itoa(s.commits))[:40], c
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// setMetadata replaces what Porch keeps outside git.
func (s *Store) setMetadata(rev *revision, sent *metav1.ObjectMeta) {
	for _, owner := range rev.owners {
		delete(s.dependents[owner.UID], rev)
	}
	sent = sent.DeepCopy()
	delete(sent.Labels, porch.LatestLabel)
	rev.labels, rev.annotations, rev.owners = sent.Labels, sent.Annotations, sent.OwnerReferences
	for _, owner := range rev.owners {
		if s.dependents[owner.UID] == nil {
			s.dependents[owner.UID] = map[*revision]struct{}{}
		}
		s.dependents[owner.UID][rev] = struct{}{}
	}
}

// identity returns the metadata that a revision and its resources share.
// The UID depends on the name alone, so a revision that is made again has the same one.
func (r *revision) identity() metav1.ObjectMeta {
	id := hash(r.repo.namespace + "/" + r.name)
	return metav1.ObjectMeta{
		Name:              r.name,
		Namespace:         r.repo.namespace,
		UID:               types.UID(id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:32]),
		ResourceVersion:   r.version(),
		CreationTimestamp: r.created,
	}
}

func (r *revision) version() string {
	if r.repo.inDatabase {
		return r.name + "." + r.commit
	}
	return r.commit
}

func (r *revision) selfLock() *porch.GitLock {
	lock := &porch.GitLock{Repo: r.repo.url, Directory: r.pkg, Commit: r.commit}
	if r.repo.inDatabase && !r.published() {
		lock.Commit = "not-pushed"
	}
	switch {
	case r.number == porch.BranchHead && r.repo.hidesPushes() && r.holds > 0:
		// The database cache copies a release's lock to the head.
		lock.Ref = fmt.Sprintf("%s/v%d", r.pkg, r.holds)
	case r.number == porch.BranchHead:
		lock.Ref = r.repo.branch
	case r.published():
		lock.Ref = fmt.Sprintf("%s/v%d", r.pkg, r.number)
	case r.lifecycle == porch.Proposed:
		lock.Ref = "proposed/" + r.pkg + "/" + r.workspace
	default:
		lock.Ref = "drafts/" + r.pkg + "/" + r.workspace
	}
	return lock
}

// object returns the revision as a client sees it.
func (r *revision) object() *porch.PackageRevision {
	kptfile := &r.content.kptfile
	shared := porch.PackageRevision{
		TypeMeta:   typeMeta(revisionKind),
		ObjectMeta: r.identity(),
		Spec: porch.RevisionSpec{
			Repository:      r.repo.name,
			PackageName:     r.pkg,
			WorkspaceName:   r.workspace,
			Revision:        r.number,
			Lifecycle:       r.lifecycle,
			Tasks:           r.tasks,
			ReadinessGates:  kptfile.gates,
			PackageMetadata: &kptfile.metadata,
		},
		Status: porch.RevisionStatus{
			UpstreamLock: &kptfile.lock,
			SelfLock:     &porch.Lock{Type: "git", Git: r.selfLock()},
			PublishedAt:  r.publishedAt,
			Deployment:   r.repo.deployment,
			Conditions:   kptfile.conditions,
		},
	}
	shared.Labels, shared.Annotations, shared.OwnerReferences = r.labels, r.annotations, r.owners
	shared.DeletionTimestamp = r.terminating
	if r.number > 0 && r.number == r.repo.highest(r.pkg) {
		shared.Labels = map[string]string{porch.LatestLabel: "true"}
		maps.Copy(shared.Labels, r.labels)
	}
	return shared.DeepCopy()
}

// resources returns the revision's files as a client sees them.
func (r *revision) resources() *porch.PackageRevisionResources {
	files := make(map[string]string, len(r.content.files))
	for name, text := range r.content.files {
		files[name] = asJSONString(text)
	}
	return &porch.PackageRevisionResources{
		TypeMeta:   typeMeta(filesKind),
		ObjectMeta: r.identity(),
		Spec: porch.ResourcesSpec{
			Repository:    r.repo.name,
			PackageName:   r.pkg,
			WorkspaceName: r.workspace,
			Revision:      r.number,
			Resources:     files,
		},
	}
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: porch.GroupVersion.String(), Kind: kind}
}
