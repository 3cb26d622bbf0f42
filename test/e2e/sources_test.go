package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const pointFile = "point.yaml"

// sourceKind is a kind of injection source in an API group of one test's own.
type sourceKind struct{ group string }

func kindFor(s *Space) sourceKind { return sourceKind{group: s.Namespace + ".example.com"} }

func (k sourceKind) point() Files { return Files{pointFile: pointOf(k.group+"/v1", "Site")} }

// serve installs the kind with the scope "Namespaced" or "Cluster", and an object "east" of it.
func (k sourceKind) serve(s *Space, scope string) {
	s.Kubectl(fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sites.%[1]s}
spec:
  group: %[1]s
  scope: %[2]s
  names: {kind: Site, plural: sites}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, k.group, scope), "create", "-f", "-")
	s.Eventually(func(s *Space) { k.set(s, "east") })
}

func (k sourceKind) set(s *Space, url string) {
	s.Kubectl(fmt.Sprintf("{apiVersion: %s/v1, kind: Site, metadata: {name: east}, spec: {url: %s}}", k.group, url),
		"apply", "--server-side", "--validate=false", "-f", "-")
}

func pointURL(s *Space) string {
	url, err := s.Doc(pointFile).GetString("spec.url")
	require.NoError(s, err)
	return url
}

func TestAKindIsNoMatchUntilItIsServed(t *testing.T) {
	s := env.Together(t)
	kind := kindFor(s)
	env.Grant(t, kind.group, "sites")
	s.Begin(kind.point())
	s.CreateVariant("pv", injecting("east"))
	s.Ready("pv")
	assert.Equal(t, "default", pointURL(s))
	assert.False(t, publishable(s))

	kind.serve(s, "Namespaced")
	testenv.Expect(s, "east", pointURL)
	kind.set(s, "changed")
	testenv.Expect(s, "changed", pointURL)
}

func TestAMissingGrantShowsInStatusAndBlocksNobodyElse(t *testing.T) {
	s := env.Together(t)
	kind := kindFor(s)
	kind.serve(s, "Namespaced")
	s.Begin(kind.point())
	s.CreateVariant("pv", injecting("east"))
	message := s.NotReady("pv", v1alpha1.ReasonSourceForbidden)
	for _, part := range []string{kind.group, "sites", "watch"} {
		assert.Contains(t, message, part, "the rule to add")
	}
	s.At("edge", "other").CreateVariant("other", Spec{})
	s.Ready("other")

	env.Grant(t, kind.group, "sites")
	s.Ready("pv")
	assert.Equal(t, "east", pointURL(s))
}

func TestReadsOnlyItsOwnNamespace(t *testing.T) {
	s := env.Together(t)
	env.NewSpace(t).Source("east", data{"url": "elsewhere"})
	s.Begin(Files{siteFile: point("site", "required")})
	s.CreateVariant("pv", injecting("east"))
	s.Ready("pv")
	assert.Equal(t, data{"url": "default"}, site(s))
}

func TestNeverInjectsASecret(t *testing.T) {
	s := env.Alone(t)
	env.Grant(t, "", "secrets") // Even an operator's mistake must not put one in git.
	env.RunController(t)
	const value = "not-for-git"
	s.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "east"}, StringData: data{"url": value}})
	s.Begin(Files{pointFile: strings.Replace(pointOf("v1", "Secret"), "spec:", "stringData:", 1)})
	s.CreateVariant("pv", injecting("east"))
	s.Recheck("pv")

	for _, revision := range s.Revisions() {
		text := s.Files(revision.Name)[pointFile]
		assert.NotContains(t, text, value)
		assert.NotContains(t, text, base64.StdEncoding.EncodeToString([]byte(value)))
		assert.NotContains(t, text, v1alpha1.InjectedAnnotation)
		assert.False(t, testenv.Publishable(&revision))
	}
	assert.Contains(t, fmt.Sprint(s.Variant("pv").Status.Conditions, s.Revisions()), "Secret", "something says why")
}

func TestReadsAClusterScopedKindOnlyWhenListed(t *testing.T) {
	s := env.Alone(t)
	kind := kindFor(s)
	kind.serve(s, "Cluster")
	env.Grant(t, kind.group, "sites")
	s.Begin(kind.point())
	strict := env.RunController(t)
	s.CreateVariant("pv", injecting("east"))
	s.Recheck("pv")
	for _, revision := range s.Revisions() {
		assert.Contains(t, s.Files(revision.Name)[pointFile], "url: default")
		assert.False(t, testenv.Publishable(&revision))
	}
	require.NoError(t, strict.Stop())

	env.RunController(t, "--cluster-scoped-kinds=Site."+kind.group)
	testenv.Expect(s, "east", pointURL)
	kind.set(s, "changed")
	testenv.Expect(s, "changed", pointURL)
}
