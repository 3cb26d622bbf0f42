package sets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestARevertReachesEveryWaveAtOnce(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1 b1 c1")
	s.release("2")
	ship := func(site, version string) {
		s.At(site, "app").Ship(childIn(site))
		s.run(site, version, "well")
	}
	s.apply(checkedSpec("v1", "", ""))
	for _, site := range []string{"a1", "b1", "c1"} {
		ship(site, "1")
	}
	s.apply(checkedSpec("v2", "", ""))
	s.expectPins("a1=v2 b1=v1 c1=v1")
	ship("a1", "2")
	s.expectPins("a1=v2 b1=v2 c1=v1")
	ship("b1", "2")
	testenv.Expect(s.At("c1", "app"), []porch.Lifecycle{porch.Published, porch.Draft}, (*testenv.Space).Lifecycles)
	s.run("a1", "2", "failed")
	s.await(v1alpha2.ReasonRolloutHalted, "wave 1")

	s.apply(checkedSpec("v1", "", ""))
	s.expectPins("a1=v1 b1=v1 c1=v1")
	testenv.Expect(s.At("c1", "app"), []porch.Lifecycle{porch.Published}, (*testenv.Space).Lifecycles)
	ship("b1", "1")
	ship("a1", "1")
	s.await(v1alpha2.ReasonReconciled, "3 published")
}

func TestAChangeOfATargetsDataTakesTheWaves(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1 b1")
	for _, site := range []string{"a1", "b1"} {
		s.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: site, Labels: map[string]string{"ring": site[:1]}}, Data: map[string]string{"size": "s"}})
	}
	s.apply("rollout: {" + waves + `}, targets: [{
		objectSelector: {apiVersion: v1, kind: ConfigMap, matchExpressions: [{key: ring, operator: Exists}]},
		template: {packageContext: {dataExprs: [{key: size, valueExpr: "target.data.size + '-' + repository.spec.type"}]}}}]`)
	size := func(site string) func(*testenv.Space) string {
		return func(s *testenv.Space) string { return s.Variant(childIn(site)).Spec.PackageContext.Data["size"] }
	}
	resize := func(site string) { s.Kubectl("", "patch", "configmap", site, "-p", `{"data":{"size":"l"}}`) }
	s.At("a1", "app").Ship(childIn("a1"))
	s.At("b1", "app").Ship(childIn("b1"))

	resize("a1")
	testenv.Expect(s.Space, "l-git", size("a1"))
	resize("b1")
	s.recheck()
	assert.Equal(t, "s-git", size("b1")(s.Space))
	s.At("a1", "app").Ship(childIn("a1"))
	testenv.Expect(s.Space, "l-git", size("b1"))
}

func TestANewTargetDoesNotWaitForAnUnrelatedDraft(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1")
	template := func(size string) {
		s.Source("extra", map[string]string{"resources.yaml": testenv.ConfigMap("extra", map[string]string{"size": size})})
	}
	template("s")
	s.apply("rollout: {" + waves + "}, " + overRings("resources: [{name: extra, configMapRef: {name: extra, key: resources.yaml}}], readinessGates: [{conditionType: checked}]"))
	s.Ready(childIn("a1"))
	s.controller.Kill() // so that it never sees the canary with no draft
	s.At("a1", "app").Ship(childIn("a1"))
	template("l")
	s.start()
	testenv.Expect(s.At("a1", "app"), []porch.Lifecycle{porch.Published, porch.Draft}, (*testenv.Space).Lifecycles)
	s.Await(childIn("a1"), v1alpha1.ConditionPublished, "False", v1alpha1.ReasonGated)

	s.rings("b1")
	s.expectChildren(childIn("a1"), childIn("b1"))
}
