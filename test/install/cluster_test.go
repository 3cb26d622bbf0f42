package install

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/test/testenv"
)

const namespace, name = "pkgvar-system", "pkgvar-controller"

type right = authorizationv1.ResourceAttributes

// requireRight waits until kube-apiserver gives the wanted answer for the controller's account.
func requireRight(t *testing.T, env *testenv.Env, allowed bool, r right) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + namespace + ":" + name, ResourceAttributes: &r,
		}}
		require.NoError(c, env.Client.Create(t.Context(), review))
		assert.Equal(c, allowed, review.Status.Allowed, "%+v", r)
	}, testenv.Timeout, 50*time.Millisecond)
}

func TestInstallOnACluster(t *testing.T) {
	env, err := testenv.Start(testenv.Options{AlwaysDouble: true, NoRender: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, env.Stop()) })
	kubectl := func(t *testing.T, args ...string) {
		_, err := env.Kubectl("", args...)
		require.NoError(t, err)
	}
	kubectl(t, "delete", "-f", env.OurCRDs()) // so that the command below has to install them
	kubectl(t, "apply", "--server-side", "--warnings-as-errors", "-k", filepath.Join(root, "config", "default"))
	kubectl(t, "wait", "--for=condition=Established", "-f", env.OurCRDs())

	t.Run("Pod Security restricted admits the Pod", func(t *testing.T) {
		var deployment appsv1.Deployment
		require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &deployment))
		pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
		pod.Namespace, pod.GenerateName = namespace, name+"-"
		require.NoError(t, env.Client.Create(t.Context(), pod.DeepCopy()))

		pod.Spec.SecurityContext = nil
		assert.ErrorContains(t, env.Client.Create(t.Context(), pod), `violates PodSecurity "restricted`, "the namespace must enforce it")
	})

	t.Run("the account has its rights and no others", func(t *testing.T) {
		const leases, crds = "coordination.k8s.io", "apiextensions.k8s.io"
		requireRight(t, env, true, right{Verb: "create", Group: "porch.kpt.dev", Resource: "packagerevisions", Namespace: "team"})
		requireRight(t, env, true, right{Verb: "update", Group: leases, Resource: "leases", Namespace: namespace, Name: name})
		requireRight(t, env, true, right{Verb: "watch", Group: crds, Resource: "customresourcedefinitions", Name: "packagevariants.config.porch.kpt.dev"})
		requireRight(t, env, false, right{Verb: "update", Group: leases, Resource: "leases", Namespace: "team", Name: name})
		requireRight(t, env, false, right{Verb: "list", Group: crds, Resource: "customresourcedefinitions"})
		requireRight(t, env, false, right{Verb: "get", Resource: "secrets", Namespace: namespace})
	})

	t.Run("publishing is opt-in", func(t *testing.T) {
		approve := right{Verb: "patch", Group: "porch.kpt.dev", Resource: "packagerevisions", Subresource: "approval", Namespace: "team"}
		requireRight(t, env, false, approve)
		kubectl(t, "apply", "--server-side", "-k", overlay(t, withPublish))
		requireRight(t, env, true, approve)
	})
}
