package porchdouble

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
)

// repository is a git repository and its registration.
type repository struct {
	namespace, name string
	url, branch     string
	deployment      bool
	registered      bool
	// migrated is true on v1alpha2.
	migrated   bool
	inDatabase bool

	revisions map[string]*revision
	// bySegment indexes revisions by the last segment of their package's path,
	// which is all that Porch's checks and selectors compare.
	bySegment map[string][]*revision

	// history has what was ever published, which stays in git when its revision goes.
	history map[gitPlace]*content

	writing  map[string]bool
	overlaps int

	unreachable                                        bool
	delay                                              time.Duration
	ownersToLose                                       int
	writesToOverwrite, requestsToLose, sourcesToForget int
}

// AddRepository registers a repository, or changes it. One that was registered before gets its revisions back.
func (s *Store) AddRepository(object *porch.Repository) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo := s.repository(object.Namespace, object.Name)
	git := cmp.Or(object.Spec.Git, &porch.GitRepository{})
	repo.url = cmp.Or(git.Repo, "https://git.example.com/"+object.Namespace+"/"+object.Name+".git")
	repo.branch = cmp.Or(git.Branch, "main")
	repo.deployment, repo.migrated = object.Spec.Deployment, s.options.Version > V157 && object.OnV1Alpha2()
	if repo.registered {
		return
	}
	repo.registered = true
	for _, rev := range repo.sorted() {
		s.announce(watch.Added, rev)
	}
}

// RemoveRepository unregisters a repository. Its revisions stay in git, but their labels,
// annotations and owners are lost.
func (s *Store) RemoveRepository(namespace, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo := s.repository(namespace, name)
	if !repo.registered {
		return
	}
	repo.registered = false
	for _, rev := range repo.sorted() {
		s.announce(watch.Deleted, rev)
		s.setMetadata(rev, &metav1.ObjectMeta{})
		rev.terminating = nil
	}
	s.collectObjects(namespace, func(owner metav1.OwnerReference) bool { return owner.Kind == repositoryKind && owner.Name == name })
}

// repository returns a repository, registered or not. The caller holds s.mu.
func (s *Store) repository(namespace, name string) *repository {
	if s.namespaces[namespace] == nil {
		s.namespaces[namespace] = map[string]*repository{}
	}
	repo := s.namespaces[namespace][name]
	if repo == nil {
		repo = &repository{
			namespace:  namespace,
			name:       name,
			inDatabase: s.options.DatabaseCache,
			revisions:  map[string]*revision{},
			bySegment:  map[string][]*revision{},
			history:    map[gitPlace]*content{},
			writing:    map[string]bool{},
		}
		s.namespaces[namespace][name] = repo
	}
	return repo
}

// hidesPushes is true for the database cache, on which v1alpha2 runs.
func (r *repository) hidesPushes() bool { return r.inDatabase || r.migrated }

func (r *repository) sorted() []*revision {
	return slices.SortedFunc(maps.Values(r.revisions), byName)
}

func byName(a, b *revision) int {
	return cmp.Or(cmp.Compare(a.repo.namespace, b.repo.namespace), cmp.Compare(a.name, b.name))
}

func (r *repository) add(rev *revision) {
	segment := path.Base(rev.pkg)
	r.revisions[rev.name] = rev
	r.bySegment[segment] = append(r.bySegment[segment], rev)
}

func (r *repository) remove(rev *revision) {
	segment := path.Base(rev.pkg)
	delete(r.revisions, rev.name)
	r.bySegment[segment] = slices.DeleteFunc(r.bySegment[segment], func(other *revision) bool { return other == rev })
}

// highest returns the number of a package's highest published revision, or 0.
func (r *repository) highest(pkg string) int64 {
	var highest int64
	for _, rev := range r.bySegment[path.Base(pkg)] {
		if rev.pkg == pkg {
			highest = max(highest, rev.number)
		}
	}
	return highest
}
