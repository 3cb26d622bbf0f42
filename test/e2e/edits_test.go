package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// prefixing is a pipeline that renames the App, which no merge could tell from a person's edit.
var prefixing = Spec{Pipeline: testenv.Mutators(testenv.Starlark(
	"[r['metadata'].update(name='site-app') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]"))}

func scratchDrafts(s *Space) []string {
	var list porch.PackageRevisionList
	require.NoError(s, s.Client.List(s.Context(), &list))
	var names []string
	for _, revision := range list.Items {
		if plan.IsScratch(revision.Spec.PackageName) {
			names = append(names, revision.Name)
		}
	}
	return names
}

func TestOnlyAnEditedPackageCostsAScratchDraft(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	releaseApp(s, "v2", "2", "s")
	releaseApp(s, "v3", "3", "s")
	s.CreateVariant("pv", prefixing)
	s.Ship("pv")
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	upgrade := func(workspace string) (creates int) {
		requests, _ := spent(s, func() {
			s.Change("pv", useRelease(workspace))
			s.Ready("pv")
		})
		return requests["create packagerevisions"]
	}

	assert.Equal(t, 1, upgrade("v2"))
	editSize(s, "xl")
	s.Ship("pv")
	assert.Equal(t, 2, upgrade("v3"))
	assert.Equal(t, data{"version": "3", "size": "xl"}, app(s))
	assert.Equal(t, "site-app", s.Doc(appFile).GetName())
	assert.Empty(t, scratchDrafts(s))
}

func TestDeletesTheScratchDraftOfACrash(t *testing.T) {
	s := env.Alone(t)
	s.Begin(nil)
	variant := s.CreateVariant("pv", Spec{Annotations: data{"approval.nephio.org/policy": "always"}, Labels: data{"team": "a"}})
	left := plan.WithoutReadyVariant(plan.NewScratch(variant, "edge"))
	s.Create(left)
	assert.False(t, testenv.Publishable(s.Revision(left.Name)))
	assert.NotContains(t, left.Annotations, "approval.nephio.org/policy")
	assert.NotContains(t, left.Labels, "team")

	env.RunController(t)
	s.Ready("pv")
	testenv.Expect(s, nil, scratchDrafts)
}

func TestABlueprintMayDemandAContextKey(t *testing.T) {
	const demand = `
def main(items):
  context = [r for r in items if r['metadata']['name'] == 'kptfile.kpt.dev'][0]['data']
  if context['name'] != 'example':
    [r['data'].update(size=context['region']) for r in items if r['metadata']['name'] == 'app' and 'data' in r]
main(ctx.resource_list['items'])`
	s := env.Together(t)
	s.Begin(Files{krm.KptfileName: testenv.Kptfile(testenv.Starlark(demand)), "package-context.yaml": packageContext(data{})})
	s.CreateVariant("pv", Spec{PackageContext: &v1alpha1.PackageContext{Data: data{"region": "east"}}})
	s.Ship("pv")
	assert.Equal(t, data{"version": "1", "size": "east"}, app(s))
	assert.Equal(t, "app/v1", s.Newest().Status.UpstreamLock.Git.Ref)

	releaseApp(s, "v2", "2", "s")
	s.Change("pv", useRelease("v2"))
	testenv.Expect(s, data{"version": "2", "size": "east"}, app)
}

func TestLabelsANamespaceThatOnlyTheRenderMakes(t *testing.T) {
	const generate = "items = ctx.resource_list['items']\nitems.extend([] if [r for r in items if r['kind'] == 'Namespace'] else " +
		"[{'apiVersion': 'v1', 'kind': 'Namespace', 'metadata': {'name': 'made', 'annotations': {'internal.config.kubernetes.io/path': 'made.yaml'}}}])"
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(testenv.Starlark(generate)), NamespaceLabels: []v1alpha1.LabelLayer{{Labels: data{"team": "a"}}}})
	s.Ready("pv")
	assert.Equal(t, data{"team": "a"}, s.Doc("made.yaml").GetLabels())
	assert.True(t, publishable(s))
	s.Still("pv")
}

func TestARemovedFunctionsOutputGoes(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	s.Change("pv", func(spec *Spec) { spec.Pipeline = nil })
	s.Ready("pv")
	assert.Equal(t, "base", appNamespace(s))
}

func TestASourceThatFlapsBackClosesTheDraft(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{"point.yaml": point("point", "required")})
	s.Source("site", data{"url": "a"})
	s.CreateVariant("pv", injecting("site"))
	s.Ship("pv")

	s.Source("site", data{"url": "b"})
	testenv.Expect(s, data{"url": "b"}, dataOf("point.yaml"))
	s.Source("site", data{"url": "a"})
	testenv.Expect(s, []porch.Lifecycle{porch.Published}, (*Space).Lifecycles)
}

func TestAnUpgradeLeavesSettersWhereUpstreamHasThem(t *testing.T) {
	const setter = " # kpt-set: ${image}"
	pod := func(containers ...string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n" + strings.Join(containers, "")
	}
	web := "  - name: web\n    image: web" + setter + "\n"
	s := env.Together(t)
	s.Begin(Files{"pod.yaml": pod(web), appFile: strings.Replace(testenv.App("1", "s"), "size: s", "size: s # kpt-set: ${size}", 1)})
	// In two writes, because Porch would copy the old comments here too.
	draft := s.At("bp", "app").Draft("v2")
	s.Write(draft, Files{"pod.yaml": "", appFile: ""})
	s.Write(draft, Files{"pod.yaml": pod("  - name: proxy\n    image: proxy\n", web), appFile: testenv.App("2", "s")})
	s.Approve(draft)
	s.CreateVariant("pv", Spec{})
	s.Ship("pv")

	s.Change("pv", useRelease("v2"))
	s.Ready("pv")
	files := s.Files(s.Newest().Name)
	assert.NotContains(t, files[appFile], "kpt-set")
	assert.Contains(t, files["pod.yaml"], "image: proxy\n")
	assert.Contains(t, files["pod.yaml"], "image: web"+setter)
	assert.False(t, slices.ContainsFunc(files.Paths(), func(name string) bool { return strings.Contains(files[name], "#!") }))
	s.Still("pv")
}
