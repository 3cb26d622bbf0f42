package testenv

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Begin registers the repositories bp and edge, and releases bp/app as v1:
// a Kptfile, App("1", "s"), and any further files.
func (s *Space) Begin(files krm.Files) {
	s.Repo("bp", Blueprints)
	s.Repo("edge")
	first := krm.Files{krm.KptfileName: Kptfile(), AppFile: App("1", "s")}
	maps.Copy(first, files)
	s.Release("v1", first)
}

// Release publishes the next revision of bp/app and returns its name.
func (s *Space) Release(workspace string, files krm.Files) string {
	return s.At("bp", "app").Publish(workspace, files)
}

// Publish makes a Draft, writes files to it and approves it. It returns the revision's name.
func (s *Space) Publish(workspace string, files krm.Files) string {
	name := s.Draft(workspace)
	s.Write(name, files)
	s.Approve(name)
	return name
}

// Draft opens a draft of the package, from its highest published revision or else from nothing.
func (s *Space) Draft(workspace string) string {
	task := porch.Task{Type: porch.TaskInit, Init: &porch.InitTask{}}
	for _, revision := range s.Revisions() {
		if revision.Spec.Revision > 0 {
			task = EditTask(revision.Name)
		}
	}
	return s.DraftFrom(workspace, task)
}

// DraftFrom opens a draft of the package by a task.
func (s *Space) DraftFrom(workspace string, task porch.Task) string {
	draft := s.NewRevision(workspace, task)
	if both := s.Env.bothAPIs; both != nil {
		draft.Namespace = s.Namespace
		created, err := both.Create(s.Context(), draft)
		require.NoError(s, err)
		return created.Name
	}
	s.Create(draft)
	return draft.Name
}

// NewRevision returns a revision of the package, to be created.
func (s *Space) NewRevision(workspace string, task porch.Task) *porch.PackageRevision {
	return &porch.PackageRevision{Spec: porch.RevisionSpec{Repository: s.repo, PackageName: s.pkg, WorkspaceName: workspace, Tasks: []porch.Task{task}}}
}

// Write puts files in a draft and leaves its others. An empty text removes the file.
func (s *Space) Write(name string, files krm.Files) {
	s.Edit(name, func(stored krm.Files) {
		maps.Copy(stored, files)
		maps.DeleteFunc(stored, func(_, text string) bool { return text == "" })
	})
}

// Edit changes a draft's files. It tries again if the controller writes at the same time.
func (s *Space) Edit(name string, edit func(krm.Files)) {
	s.Eventually(func(s *Space) {
		var resources porch.PackageRevisionResources
		s.Get(name, &resources)
		edit(resources.Spec.Resources)
		require.NoError(s, s.Client.Update(s.Context(), &resources))
	})
	if s.Env.bothAPIs != nil {
		s.Eventually(func(s *Space) { require.False(s, s.Revision(name).Busy()) })
	}
}

// SetLifecycle moves a revision one step, through the approval subresource for Published.
func (s *Space) SetLifecycle(name string, to porch.Lifecycle) {
	change, err := json.Marshal(map[string]porch.RevisionSpec{"spec": {Lifecycle: to}})
	require.NoError(s, err)
	patch := client.RawPatch(types.MergePatchType, change)
	s.Eventually(func(s *Space) {
		if revision := s.Revision(name); revision.Status.Async != nil {
			_, err := s.Env.bothAPIs.SetLifecycle(s.Context(), revision, to)
			require.NoError(s, err)
		} else if to == porch.Published {
			require.NoError(s, s.Client.SubResource("approval").Patch(s.Context(), revision, patch))
		} else {
			require.NoError(s, s.Client.Patch(s.Context(), revision, patch))
		}
	})
}

// Approve proposes a draft and publishes it.
func (s *Space) Approve(name string) {
	s.SetLifecycle(name, porch.Proposed)
	s.SetLifecycle(name, porch.Published)
}

// Revision returns the named revision.
func (s *Space) Revision(name string) *porch.PackageRevision {
	if both := s.Env.bothAPIs; both != nil {
		revision, err := both.Get(s.Context(), s.Namespace, name)
		require.NoError(s, err)
		return revision
	}
	revision := &porch.PackageRevision{}
	s.Get(name, revision)
	return revision
}

// Revisions returns the package's published revisions in order, then its open ones, and not the branch head.
func (s *Space) Revisions() []porch.PackageRevision {
	var list porch.PackageRevisionList
	// A list with a selector can crash the real Porch when it meets one of the controller's.
	var err error
	if both := s.Env.bothAPIs; both != nil {
		list.Items, err = both.List(s.Context(), porchclient.PackageKey{Namespace: s.Namespace})
	} else {
		err = s.Client.List(s.Context(), &list)
	}
	require.NoError(s, err)
	revisions := slices.DeleteFunc(list.Items, func(r porch.PackageRevision) bool {
		return r.Spec.Repository != s.repo || r.Spec.PackageName != s.pkg || r.Spec.Revision == porch.BranchHead
	})
	slices.SortFunc(revisions, func(a, b porch.PackageRevision) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Spec.Revision, math.MaxInt64), cmp.Or(b.Spec.Revision, math.MaxInt64)), cmp.Compare(a.Name, b.Name))
	})
	return revisions
}

// Lifecycles returns the lifecycle of each of Revisions, or nil for none.
func (s *Space) Lifecycles() []porch.Lifecycle {
	var lifecycles []porch.Lifecycle
	for _, revision := range s.Revisions() {
		lifecycles = append(lifecycles, revision.Spec.Lifecycle)
	}
	return lifecycles
}

// Newest returns the last of Revisions.
func (s *Space) Newest() *porch.PackageRevision {
	revisions := s.Revisions()
	require.NotEmpty(s, revisions, "%s/%s has no revision", s.repo, s.pkg)
	return &revisions[len(revisions)-1]
}

// Files returns the files of the named revision.
func (s *Space) Files(name string) krm.Files {
	var resources porch.PackageRevisionResources
	s.Get(name, &resources)
	return resources.Spec.Resources
}

// Doc returns the first document of a file of the Newest revision.
func (s *Space) Doc(path string) *yaml.RNode {
	files := s.Files(s.Newest().Name)
	require.Contains(s, files.Paths(), path)
	document, err := yaml.Parse(files[path])
	require.NoError(s, err)
	return document
}

// Pipeline returns the pipeline of the Newest revision.
func (s *Space) Pipeline() v1alpha1.Pipeline {
	var kptfile struct{ Pipeline v1alpha1.Pipeline }
	require.NoError(s, s.Doc(krm.KptfileName).YNode().Decode(&kptfile))
	return kptfile.Pipeline
}

// Publishable reports whether every readiness gate of a revision is True.
func Publishable(revision *porch.PackageRevision) bool {
	return !slices.ContainsFunc(revision.Spec.ReadinessGates, func(gate porch.ReadinessGate) bool {
		return !slices.ContainsFunc(revision.Status.Conditions, func(c porch.Condition) bool {
			return c.Type == gate.ConditionType && c.Status == "True"
		})
	})
}
