package sets

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// sickOn is a check that fails on the revision that a repository's ConfigMap names, and passes on the one that it calls well.
const sickOn = `checks: [{apiVersion: v1, kind: ConfigMap, nameExpr: repository.name,
	healthyExpr: "object.data.well == published.commit", failedExpr: "object.data.sick == published.commit"}]`

// says has a site's agent report on the revision of a number, once that is published.
func (s *space) says(repository, state string, revision int64) {
	s.t.Helper()
	s.Eventually(func(s *testenv.Space) {
		require.Contains(s, s.Variants(), childIn(repository))
		published := s.Variant(childIn(repository)).Status.Published
		require.True(s, published != nil && published.Revision == revision)
		data := map[string]string{"well": "", "sick": ""}
		data[state] = published.Commit
		s.Source(repository, data)
	})
}

func (s *space) expectValue(repository, file, key, want string) {
	s.t.Helper()
	s.Eventually(func(s *testenv.Space) {
		site := s.At(repository, "app")
		require.NotEmpty(s, site.Revisions())
		require.Equal(s, porch.Published, site.Newest().Spec.Lifecycle)
		assert.Equal(s, want, site.Doc(file).GetDataMap()[key])
	})
}

func TestASourceTakesTheWavesAndANewSiteGetsTheGoodData(t *testing.T) {
	t.Parallel()
	require.NoError(t, env.AllowPublishing())
	s := begin(t, "--allow-publish")
	s.rings("a1 a2 b1")
	template := func(url string) {
		s.Source("shared", map[string]string{"k": testenv.ConfigMap("site", map[string]string{"url": url})})
	}
	template("good")
	s.apply("rollout: {waves: [{matchLabels: {ring: a}}], " + sickOn + "}, " + overRings("approvalPolicy: publish, resources: [{name: site, configMapRef: {name: shared, key: k}}]"))
	for _, name := range []string{"a1", "a2", "b1"} {
		s.says(name, "well", 1)
	}
	s.await(v1alpha2.ReasonReconciled)
	has := func(repository string) string {
		return fmt.Sprint(s.At(repository, "app").Files(s.At(repository, "app").Newest().Name))
	}

	template("bad")
	s.says("a2", "well", 2)
	s.says("a1", "sick", 2)
	s.await(v1alpha2.ReasonRolloutHalted, "release 2 has failed", "pkgvar resume set")

	// The sick canary leaves, and the controller and the status are lost.
	s.controller.Kill()
	s.Kubectl("", "label", "repository", "a1", "ring-")
	s.Kubectl("", "patch", "packagevariantset", "set", "--subresource=status", "--type=json", "-p", `[{"op":"replace","path":"/status","value":{}}]`)
	s.start()
	s.rings("b2")
	s.says("b2", "well", 1)
	s.await(v1alpha2.ReasonRolloutHalted, "set-a1-app", "it has left the set")
	for _, name := range []string{"b1", "b2"} {
		assert.Contains(t, has(name), "url: good", name)
	}

	template("mended")
	s.says("a2", "well", 3)
	s.says("b1", "well", 2)
	assert.Contains(t, has("b1"), "url: mended")
}

func TestASnapshotHoldsNoSecretAndNothingThatAVariantDoesNotRead(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1")
	s.Kubectl("", "create", "secret", "generic", "site", "--from-literal=password=hunter2")
	s.Source("site", map[string]string{"url": "visible"})
	s.Kubectl("", "annotate", "configmap", "site", "note=hunter2")
	s.Release("v2", krm.Files{"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: point\n  annotations:\n    kpt.dev/config-injection: optional\n"})
	s.apply("upstream: {repo: bp, package: app, workspaceName: v2}, rollout: {}, " + overRings("injectors: [{name: site}]"))
	s.await(v1alpha2.ReasonReconciled)
	s.recheck()

	var snapshots v1alpha2.ReleaseSnapshotList
	require.NoError(t, s.Client.List(s.Context(), &snapshots, client.InNamespace(s.Namespace)))
	var all []byte
	for _, snapshot := range snapshots.Items {
		assert.Equal(t, readSet(s.Space).UID, snapshot.OwnerReferences[0].UID)
		reader, err := gzip.NewReader(bytes.NewReader(snapshot.Data))
		require.NoError(t, err)
		data, err := io.ReadAll(reader)
		require.NoError(t, err)
		all = append(all, data...)
	}
	assert.Contains(t, string(all), "visible")
	assert.NotRegexp(t, "hunter2|aHVudGVyMg", string(all))
}

func TestOnFailureRollsBackThoughTheUpstreamIsDeleted(t *testing.T) {
	t.Parallel()
	require.NoError(t, env.AllowPublishing())
	s := begin(t, "--allow-publish")
	s.rings("a1 b1")
	s.Release("v2", krm.Files{testenv.AppFile: testenv.App("2", "s")})
	release := func(workspace string) {
		s.apply("upstream: {repo: bp, package: app, workspaceName: " + workspace + "}, rollout: {onFailure: rollback, waves: [{matchLabels: {ring: a}}], " + sickOn + "}, " +
			overRings("approvalPolicy: publish"))
	}
	release("v1")
	s.says("a1", "well", 1)
	s.says("b1", "well", 1)
	s.await(v1alpha2.ReasonReconciled)
	release("v2")
	s.expectValue("a1", testenv.AppFile, "version", "2")
	s.SetLifecycle("bp.app.v2", porch.DeletionProposed)
	require.NoError(t, s.Client.Delete(s.Context(), s.Revision("bp.app.v2")))
	s.says("a1", "sick", 2)

	s.Stalled(childIn("a1"), v1alpha1.ReasonRolledBack)
	s.says("a1", "well", 3)
	s.await(v1alpha2.ReasonRolloutHalted, "is rolled back")
	s.recheck()
	s.expectValue("a1", testenv.AppFile, "version", "1")
	assert.Len(t, s.At("a1", "app").Revisions(), 3, "it rolls back once")
	assert.Len(t, s.At("b1", "app").Revisions(), 1)
}

func TestOnFailureNeedsTheRightToPublish(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1")
	release := func(value string) {
		s.apply("rollout: {onFailure: rollback, " + sickOn + "}, " + overRings("packageContext: {data: {a: "+value+"}}"))
		s.await(v1alpha2.ReasonRollingOut, "is not published")
		s.At("a1", "app").Ship(childIn("a1"))
	}
	release("good")
	s.says("a1", "well", 1)
	s.await(v1alpha2.ReasonReconciled)
	release("bad")
	s.says("a1", "sick", 2)
	s.Stalled(childIn("a1"), v1alpha1.ReasonPublishNotAllowed)
	assert.Len(t, s.At("a1", "app").Revisions(), 2)
}

func TestTheControllerPublishesNothingOnceTheWindowHasClosed(t *testing.T) {
	t.Parallel()
	require.NoError(t, env.AllowPublishing())
	s := begin(t, "--allow-publish")
	s.rings("a1")
	window := func(hours int) {
		opens := time.Now().UTC().Add(time.Duration(hours) * time.Hour).Hour()
		s.apply(fmt.Sprintf(`rollout: {windows: [{cron: "0 %d * * *", duration: 3h}]}, `, opens) + overRings("approvalPolicy: publish, readinessGates: [{conditionType: checked}]"))
	}
	window(12)
	assert.NotNil(t, s.await(v1alpha2.ReasonRollingOut, "waits for the window that opens at").Rollout.NextWindowAt)
	assert.Empty(t, s.Variants())

	window(-1)
	s.Ready(childIn("a1"))
	window(12)
	s.await(v1alpha2.ReasonRollingOut, "waits for the window")
	s.Ready(childIn("a1"))
	site := s.At("a1", "app")
	site.Edit(site.Newest().Name, func(files krm.Files) {
		require.NoError(t, kptfile.EditIn(files, func(text string) (string, error) {
			return kptfile.SetCondition(text, kptfile.Condition{Type: "checked", Status: "True"})
		}))
	})
	s.Await(childIn("a1"), v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonDraft)
	s.Recheck(childIn("a1"))
	assert.Equal(t, []porch.Lifecycle{porch.Draft}, site.Lifecycles())

	window(-1)
	s.Await(childIn("a1"), v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
}
