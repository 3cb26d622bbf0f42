package render_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pkgvar/pkgvar/internal/render"
)

func TestScriptsSeeNoEnvironment(t *testing.T) {
	t.Setenv("PKGVAR_TEST_TOKEN", "hunter2")
	rendered := mustRender(t, render.Options{}, withScript(onKind("ConfigMap", "r['data']['level'] = 'env ' + str(ctx.environment)")))
	assert.Contains(t, rendered["cm.yaml"], "level: env {}\n")
}

func TestScriptsReachNoServer(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	cases := []struct{ reason, source, want string }{
		{"the HTTP module", `load("http.star", "http"); http.get(%q)`, "no network access"},
		{"the spreadsheet module fetches URLs too", `load("xlsx.star", "xlsx"); xlsx.get_url(%q)`, "no network access"},
		{"load takes no URL", `load(%q, "x")`, "no such module"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			err := renderError(t, render.Options{}, withScript(fmt.Sprintf(c.source, server.URL)))
			require.ErrorContains(t, err, c.want)
			assert.Zero(t, requests.Load())
		})
	}
}

func TestTimeLimitEndsTheScript(t *testing.T) {
	err := renderError(t, render.Options{Timeout: 200 * time.Millisecond}, withScript("while True:\n  pass"))

	require.ErrorContains(t, err, "function starlark:v0.4.3: stopped at the time limit of 200ms")
	assert.Equal(t, movedConfigMap, mustRender(t, render.Options{}, withScript(onKind("ConfigMap", `r["metadata"]["namespace"] = "new"`)))["cm.yaml"])
}

func TestScriptEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := render.New(render.Options{Timeout: time.Hour}).Render(ctx, withScript("while True:\n  pass"))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestNoScriptTakesTheProcessDown(t *testing.T) {
	const (
		memory = "needs more than 512 MiB of memory"
		large  = "s = 'a' * (1 << 20)\n"
	)
	for _, c := range []struct{ reason, source, want string }{
		{"a repeated list", "x = [0] * (1 << 26)", memory},
		{"join", large + "x = ''.join([s] * 3000)", memory},
		{"replace", large + "x = s.replace('a', 'b' * 3000)", memory},
		{"str", large + "x = str([s] * 3000)", memory},
		{"format", large + "x = ('{0}' * 3000).format(s)", memory},
		{"percent", large + "x = ('%s' * 3000) % tuple([s] * 3000)", memory},
		{"a module", large + "load('encoding/json.star', 'json')\nx = json.encode([s] * 3000)", memory},
		{"a dict that holds itself", "load('encoding/yaml.star', 'yaml')\nd = {}\nd['d'] = d\nyaml.dumps(d)", "holds itself"},
		{"a list that holds itself", "load('encoding/csv.star', 'csv')\nl = []\nl.append(l)\ncsv.write_all(l)", "holds itself"},
		{"one string in many fields", large + "ctx.resource_list['x'] = [s] * 400", "32 MB of text"},
		{"one list in many", "ctx.resource_list['x'] = [[0] * 1000] * 1000", "500000 values"},
		{"an endless message", large + "fail(s * 20)", "fail: aaa"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			err := renderError(t, render.Options{Timeout: 10 * time.Minute}, withScript(c.source))
			require.ErrorContains(t, err, c.want)
			assert.Less(t, len(err.Error()), 100_000)
		})
	}
}

func TestScriptMayUseMuchMemory(t *testing.T) {
	files := withScript("held = ['x' * (1 << 20) for i in range(200)]\n" + onKind("ConfigMap", `r["data"]["level"] = "n%d" % len(held)`))
	assert.Contains(t, mustRender(t, render.Options{}, files)["cm.yaml"], "level: n200\n")
}

func TestFailingScripts(t *testing.T) {
	cases := []struct{ reason, source, want string }{
		{"a failure has its line and what was printed", "print('checking')\nfail('too few replicas')", "script:2:5: fail: too few replicas\n  stderr: checking"},
		{"a syntax error has its line", "x = 1\nif", "script:2:3"},
		{"endless recursion would overflow the stack", "def f():\n  f()\nf()", "nested more than 10000 deep"},
		{"a built-in over a huge range could not be stopped", "max(range(1 << 60))", "range: more than"},
		{"a list that holds itself has no YAML", "ctx.resource_list['items'].append(ctx.resource_list)", "holds itself"},
		{"nor has a set", onKind("ConfigMap", "r['data'] = set([1])"), "a set cannot be written"},
		{"items must stay a list", "ctx.resource_list['items'] = None", "is not a list"},
		{"output must be KRM", onKind("ConfigMap", "r.pop('kind')"), "bad output"},
		{"load reads no file", "load('/etc/passwd', 'x')", "no such module"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			err := renderError(t, render.Options{}, withScript(c.source))
			require.ErrorContains(t, err, "function starlark:v0.4.3")
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestScriptsKeepValuesAsTheyAre(t *testing.T) {
	files := withScript(onKind("Thing", "r['spec']['keys'] = ','.join(r['spec'].keys())"))
	thing := "apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: a\nspec:\n  z: \"on\" # text\n  id: \"007\"\n  big: 9007199254740993\n  ratio: 0.5\n  none: null\n  ok: true\n  list:\n  - {}\n  text: |\n    a\n    b\n"
	files["thing.yaml"] = thing

	assert.Equal(t, thing+"  keys: z,id,big,ratio,none,ok,list,text\n", mustRender(t, render.Options{}, files)["thing.yaml"])
}

func TestScriptsLoadTheCatalogsModules(t *testing.T) {
	source := "load('krmfn.star', 'krmfn')\nload('encoding/base64.star', 'base64')\n" +
		onKind("ConfigMap", "r['data']['level'] = base64.encode(str(krmfn.match_name(r, 'settings')))")
	assert.Contains(t, mustRender(t, render.Options{}, withScript(source))["cm.yaml"], "level: VHJ1ZQ==\n")
}

func TestScriptThatAllocatesWithoutEndFailsAlone(t *testing.T) {
	renderer := render.New(render.Options{Timeout: 10 * time.Minute})
	var group errgroup.Group
	group.Go(func() error {
		_, err := renderer.Render(t.Context(), withScript("for i in range(3000):\n  garbage = 'x' * 200000"))
		return err
	})
	for _, source := range []string{"held = []\nwhile True:\n  held.append('x' * 100000)", "text = 'x'\nwhile True:\n  text += text"} {
		_, err := renderer.Render(t.Context(), withScript(source))
		require.ErrorContains(t, err, "needs more than 512 MiB of memory")
	}
	assert.NoError(t, group.Wait(), "a script that only makes garbage")
}

func TestScriptThatTimedOutIsNotWaitedForAgain(t *testing.T) {
	renderer := render.New(render.Options{Timeout: time.Second})
	endless := withScript(onKind("ConfigMap", "while r['metadata']['namespace'] == 'old':\n      pass"))
	ends := endless.Clone()
	ends["cm.yaml"] = movedConfigMap

	_, err := renderer.Render(t.Context(), endless)
	require.ErrorContains(t, err, "stopped at the time limit of 1s")
	_, err = renderer.Render(t.Context(), endless)
	require.ErrorContains(t, err, "stopped early")
	_, err = renderer.Render(t.Context(), ends)
	assert.NoError(t, err, "on a package where it ends")
}
