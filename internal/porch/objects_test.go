package porch

import (
	"encoding/json"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func objectOf(t *testing.T, text string) *porchapi.RevisionObject {
	object := &porchapi.RevisionObject{ObjectMeta: metav1.ObjectMeta{Name: "edge.app.w", UID: "uid", Generation: 2, ResourceVersion: "7"}}
	object.Spec = porchapi.ObjectSpec{Repository: "edge", PackageName: "app", WorkspaceName: "w", Lifecycle: porchapi.Draft}
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), object))
	return object
}

func TestTheStateOfAnObject(t *testing.T) {
	const (
		sourced  = "spec: {source: {init: {}}}\n"
		request  = "metadata: {annotations: {porch.kpt.dev/render-request: b}}\n"
		ready    = `{type: Ready, status: "True", observedGeneration: 2}`
		notReady = `{type: Ready, status: "False", reason: Failed, message: no git, observedGeneration: 2}`
		rendered = `{type: Rendered, status: "True"}`
		failed   = `{type: Rendered, status: "False", message: no quota}`
	)
	for _, c := range []struct {
		reason, object string
		content        porchapi.ContentState
		lifecycle      porchapi.Lifecycle
		busy           bool
	}{
		{"just created", sourced, porchapi.Creating, porchapi.Draft, true},
		{"a source that failed", sourced + "status: {conditions: [" + notReady + ", " + failed + "]}", porchapi.CreateFailed, porchapi.Draft, false},
		{"files before their first render", sourced + "status: {creationSource: init}", porchapi.Rendering, porchapi.Draft, true},
		{"Rendered describes an earlier write", request + "status: {observedPrrResourceVersion: a, conditions: [" + ready + ", " + rendered + "]}", porchapi.Rendering, porchapi.Draft, true},
		{"the last write is rendered", request + "status: {observedPrrResourceVersion: b, conditions: [" + ready + ", " + rendered + "]}", porchapi.Rendered, porchapi.Draft, false},
		{"Ready beside a failed render", request + "status: {observedPrrResourceVersion: b, conditions: [" + ready + ", " + failed + "]}", porchapi.RenderFailed, porchapi.Draft, false},
		{"a proposal is never rendered", request + "spec: {lifecycle: Proposed}\nstatus: {conditions: [" + ready + "]}", porchapi.Rendering, porchapi.Proposed, false},
		{"a proposal that failed", "spec: {lifecycle: Proposed}\nstatus: {conditions: [" + notReady + "]}", porchapi.Rendered, porchapi.Proposed, true},
		{"a wish to publish", "spec: {lifecycle: Published}\nstatus: {conditions: [" + ready + "]}", porchapi.Rendered, porchapi.Proposed, true},
		{"published", "spec: {lifecycle: Published}\nstatus: {revision: 1, selfLock: {type: git}, conditions: [" + ready + "]}", porchapi.Rendered, porchapi.Published, false},
		{"half discovered", `spec: {lifecycle: ""}`, porchapi.Rendered, porchapi.Proposed, true},
	} {
		t.Run(c.reason, func(t *testing.T) {
			r := revisionOf(objectOf(t, c.object), nil)
			assert.Equal(t, c.content, r.Content())
			assert.Equal(t, c.lifecycle, r.Spec.Lifecycle)
			assert.Equal(t, c.busy, r.Busy())
			assert.Equal(t, c.content != porchapi.Rendered, len(plan.UnmetGates(r)) > 0)
		})
	}
}

func TestThePreconditionsOfAnObjectsPatch(t *testing.T) {
	const stored = `metadata: {ownerReferences: [
  {apiVersion: config.porch.kpt.dev/v1alpha1, kind: PackageVariant, name: pv, uid: pv},
  {apiVersion: config.porch.kpt.dev/v1alpha1, kind: Repository, name: edge, uid: edge, controller: true}]}`
	read := revisionOf(objectOf(t, stored), nil)
	require.Equal(t, "pv", metav1.GetControllerOf(read).Name)
	wanted := read.DeepCopy()
	wanted.OwnerReferences, wanted.Spec.Lifecycle = nil, porchapi.Proposed
	text, err := objectPatch(read, wanted)
	require.NoError(t, err)
	patch, err := jsonpatch.DecodePatch(text)
	require.NoError(t, err)

	for _, c := range []struct {
		meanwhile string
		change    func(*porchapi.RevisionObject)
		applies   bool
	}{
		{"Porch wrote its status and a label", func(o *porchapi.RevisionObject) {
			o.ResourceVersion, o.Labels, o.Status.CreationSource = "8", map[string]string{"a": "b"}, "init"
		}, true},
		{"the files were written", func(o *porchapi.RevisionObject) {
			o.Annotations = map[string]string{porchapi.RenderRequestAnnotation: "b"}
		}, false},
		{"the spec changed", func(o *porchapi.RevisionObject) { o.Generation++ }, false},
		{"an owner left", func(o *porchapi.RevisionObject) { o.OwnerReferences = o.OwnerReferences[:1] }, false},
		{"it was deleted", func(o *porchapi.RevisionObject) { o.DeletionTimestamp = new(metav1.Now()) }, false},
		{"it was made again", func(o *porchapi.RevisionObject) { o.UID = "other" }, false},
	} {
		t.Run(c.meanwhile, func(t *testing.T) {
			object := objectOf(t, stored)
			c.change(object)
			before, err := json.Marshal(object)
			require.NoError(t, err)
			after, err := patch.Apply(before)
			if !c.applies {
				require.ErrorIs(t, err, jsonpatch.ErrTestFailed)
				return
			}
			require.NoError(t, err)
			var patched porchapi.RevisionObject
			require.NoError(t, json.Unmarshal(after, &patched))
			assert.Equal(t, object.OwnerReferences[1:], patched.OwnerReferences)
			assert.Equal(t, porchapi.Proposed, patched.Spec.Lifecycle)
		})
	}
}

func TestTheBranchHeadIsWhereTheLastPublishPutIt(t *testing.T) {
	published := func(workspace string, number int64, commit string, second int64) porchapi.PackageRevision {
		object, at := objectOf(t, "spec: {lifecycle: Published}"), metav1.NewTime(time.Unix(second, 0))
		object.Name, object.Spec.WorkspaceName, object.CreationTimestamp = "edge.app."+workspace, workspace, at
		object.Status = porchapi.ObjectStatus{Revision: number, PublishedAt: at, SelfLock: &porchapi.Lock{Git: &porchapi.GitLock{Ref: "app/v1", Commit: commit}}}
		return *revisionOf(object, nil)
	}
	for _, c := range []struct {
		reason        string
		head          []porchapi.PackageRevision
		commit, files string
	}{
		{"it has no object yet", nil, "two", "edge.app.b"},
		{"it is at an earlier release", []porchapi.PackageRevision{published("main", -1, "one", 20)}, "two", "edge.app.b"},
		{"it was found before the last publish", []porchapi.PackageRevision{published("main", -1, "pushed", 15)}, "two", "edge.app.b"},
		{"it was found after the last publish", []porchapi.PackageRevision{published("main", -1, "pushed", 25)}, "pushed", "edge.app.main"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			shown := withHeads(append([]porchapi.PackageRevision{published("b", 2, "two", 20), published("a", 1, "one", 10)}, c.head...))
			require.Len(t, shown, 3)
			head := &shown[2]
			assert.Equal(t, "edge.app.main", head.Name)
			assert.True(t, plan.IsBranchHead(head))
			assert.Equal(t, c.commit, head.Commit())
			assert.Equal(t, c.files, plan.ContentName(head))
		})
	}
}

func TestAFailedRenderIsKnownByEachSpelling(t *testing.T) {
	for _, message := range []string{
		"Error rendering package in kpt function pipeline. Package NOT pushed to remote.",
		"error rendering package in kpt function pipeline. Package pushed to remote despite render failure.",
		"fn.render: pkg /: no such image",
		"pkg.render: pipeline.run: error: function failure",
	} {
		assert.ErrorIs(t, classOfMessage(message), ErrRender, message)
	}
}
