package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const serviceAccountPrefix = "system:serviceaccount:"

// account is the service account under which the project's Deployment runs the controller.
type account struct {
	namespace, name string
	kubeconfig      string
}

func (a *account) user() string {
	return serviceAccountPrefix + a.namespace + ":" + a.name
}

// isController tells the controller from the tests and Porch, which are not service accounts.
func isController(user string) bool {
	return strings.HasPrefix(user, serviceAccountPrefix)
}

// installAccount applies config/default as an operator does. Nothing runs the Deployment.
func (e *Env) installAccount() (*account, error) {
	if err := e.applyKustomization(filepath.Join(e.Root, "config", "default")); err != nil {
		return nil, err
	}
	var deployments appsv1.DeploymentList
	if err := e.Client.List(e.ctx, &deployments); err != nil {
		return nil, err
	}
	if len(deployments.Items) != 1 {
		return nil, fmt.Errorf("config/default has %d Deployments, not 1", len(deployments.Items))
	}
	deployment := &deployments.Items[0]
	a := &account{namespace: deployment.Namespace, name: deployment.Spec.Template.Spec.ServiceAccountName}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}}
	serviceAccount := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: a.name}}
	err := e.Client.SubResource("token").Create(e.ctx, serviceAccount, token)
	if err != nil {
		return nil, err
	}
	a.kubeconfig, err = e.writeKubeconfig("controller", &clientcmdapi.AuthInfo{Token: token.Status.Token})
	return a, err
}

// AllowPublishing installs the opt-in component with the right to publish, for as long as the Env runs.
func (e *Env) AllowPublishing() error {
	installed, err := e.prepared()
	if err != nil {
		return err
	}
	if err := e.applyComponent("publish"); err != nil {
		return err
	}
	return e.awaitRight(installed.account, authorizationv1.ResourceAttributes{
		Verb: "patch", Group: "porch.kpt.dev", Resource: "packagerevisions", Subresource: "approval",
	})
}

// applyComponent applies config/default again, with one of its optional components.
func (e *Env) applyComponent(name string) error {
	overlay, err := os.MkdirTemp(e.dir, "overlay-")
	if err != nil {
		return err
	}
	kustomization := "resources: [config/default]\ncomponents: [config/components/" + name + "]\n"
	err = errors.Join(
		os.CopyFS(filepath.Join(overlay, "config"), os.DirFS(filepath.Join(e.Root, "config"))),
		os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), []byte(kustomization), 0o600),
	)
	if err != nil {
		return err
	}
	return e.applyKustomization(overlay)
}

func (e *Env) applyKustomization(dir string) error {
	if _, err := e.Kubectl("", "apply", "--server-side", "--force-conflicts", "-k", dir); err != nil {
		return err
	}
	return e.aggregateRoles()
}

// Grant lets the controller read more kinds until the test ends, as an operator does:
// with a ClusterRole that the project's aggregated role takes in.
func (e *Env) Grant(t testing.TB, group string, resources ...string) {
	t.Helper()
	installed, err := e.prepared()
	require.NoError(t, err)
	selector, err := e.aggregationLabels()
	require.NoError(t, err)
	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "test-grant-", Labels: selector},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: resources, Verbs: []string{"get", "list", "watch"}}},
	}
	require.NoError(t, e.Client.Create(e.ctx, role))
	t.Cleanup(func() {
		require.NoError(t, errors.Join(e.Client.Delete(context.Background(), role), e.aggregateRoles()))
	})
	require.NoError(t, e.aggregateRoles())
	require.NoError(t, e.awaitRight(installed.account, authorizationv1.ResourceAttributes{Verb: "watch", Group: group, Resource: resources[0]}))
}

// ourRoles returns the ClusterRoles that are not Kubernetes' own.
func (e *Env) ourRoles() ([]rbacv1.ClusterRole, error) {
	var roles rbacv1.ClusterRoleList
	ours, err := labels.Parse("!kubernetes.io/bootstrapping")
	if err != nil {
		return nil, err
	}
	err = e.Client.List(e.ctx, &roles, client.MatchingLabelsSelector{Selector: ours})
	return roles.Items, err
}

func (e *Env) aggregationLabels() (map[string]string, error) {
	roles, err := e.ourRoles()
	i := slices.IndexFunc(roles, func(role rbacv1.ClusterRole) bool { return role.AggregationRule != nil })
	if i < 0 {
		return nil, errors.Join(errors.New("config/default has no aggregated ClusterRole"), err)
	}
	return roles[i].AggregationRule.ClusterRoleSelectors[0].MatchLabels, nil
}

// aggregateRoles fills the aggregated ClusterRoles, which is kube-controller-manager's job.
func (e *Env) aggregateRoles() error {
	e.rbacMu.Lock()
	defer e.rbacMu.Unlock()
	roles, err := e.ourRoles()
	if err != nil {
		return err
	}
	for _, aggregate := range roles {
		if aggregate.AggregationRule == nil {
			continue
		}
		aggregate.Rules = nil
		for _, wanted := range aggregate.AggregationRule.ClusterRoleSelectors {
			selector, err := metav1.LabelSelectorAsSelector(&wanted)
			if err != nil {
				return err
			}
			for _, role := range roles {
				if selector.Matches(labels.Set(role.Labels)) {
					aggregate.Rules = append(aggregate.Rules, role.Rules...)
				}
			}
		}
		if err := e.Client.Update(e.ctx, &aggregate); err != nil {
			return err
		}
	}
	return nil
}

// awaitRight waits until kube-apiserver's authorizer has seen a grant.
func (e *Env) awaitRight(a *account, right authorizationv1.ResourceAttributes) error {
	return e.retry(func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: a.user(), ResourceAttributes: &right}}
		if err := e.Client.Create(e.ctx, review); err != nil || review.Status.Allowed {
			return err
		}
		return fmt.Errorf("%s may not %s %s", a.user(), right.Verb, right.Resource)
	})
}
