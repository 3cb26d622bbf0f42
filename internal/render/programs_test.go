package render_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
)

const (
	move        = `sed "s/namespace: old/namespace: ${1:-new}/"`
	customImage = `{image: "example.com/fn:v1"}`
)

func TestExecutableStandsInForImage(t *testing.T) {
	programs(t, map[string]string{"move": move})
	cases := []struct{ reason, flag, mutator string }{
		{"the exact image", "example.com/fn:v1", customImage},
		{"no tag stands for every tag", "example.com/fn", customImage},
		{"a port is not a tag", "example.com:5000/fn", `{image: "example.com:5000/fn:v1"}`},
		{"the catalog's names are one image", "kubeconform:v1", `{image: "gcr.io/kpt-fn/kubeconform:v1"}`},
		{"it wins over a built-in function", "starlark:v0.4.3", `{image: "starlark:v0.4.3"}`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			rendered := mustRender(t, render.Options{Executables: map[string]string{c.flag: "move"}}, withMutator(c.mutator))
			assert.Equal(t, movedConfigMap, rendered["cm.yaml"])
		})
	}
}

func TestExecNeedsPermission(t *testing.T) {
	dir := programs(t, map[string]string{"move": "touch ran; " + move})
	files := withMutator(`{exec: "move 'a b'"}`)

	err := renderError(t, render.Options{}, files)
	require.ErrorIs(t, err, render.ErrCannotRun)
	require.ErrorContains(t, err, "--allow-exec")
	assert.NoFileExists(t, dir+"/ran")

	assert.Contains(t, mustRender(t, render.Options{AllowExec: true}, files)["cm.yaml"], "namespace: a b\n")
}

func TestFailureNamesFunctionResultsAndStderr(t *testing.T) {
	programs(t, map[string]string{"check": `cat; echo 'results: [{message: no limits set, severity: error}]'; echo 'see the policy' >&2; exit 3`})
	files := withMutator(setNamespace)
	files["Kptfile"] += "  validators:\n  - {name: policy, exec: check}\n"

	err := renderError(t, render.Options{AllowExec: true}, files)

	assert.EqualError(t, err, "function policy (check): exit status 3\n  [error]: no limits set\n  stderr: see the policy")
}

func TestMisbehavingPrograms(t *testing.T) {
	cases := []struct{ reason, body, want string }{
		{"a silent mutator would empty the package", "cat >/dev/null", "removed the Kptfile"},
		{"output that is not YAML", "echo '{'", "function fn: bad output"},
		{"only the end of a long stderr is kept", "seq 100000 >&2; exit 1", "stderr: ..."},
		{"endless output", "yes", "printed more than 128 MiB"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			programs(t, map[string]string{"fn": c.body})
			assert.ErrorContains(t, renderError(t, render.Options{AllowExec: true}, withMutator("{exec: fn}")), c.want)
		})
	}
}

func TestImageThatCannotRunNamesTheChoices(t *testing.T) {
	programs(t, map[string]string{"docker": "exit 1"})
	for _, image := range []string{"set-namespace:v0.1.3", "set-namespace:latest", "set-namespace", "example.com/set-namespace:v0.4.1"} {
		err := renderError(t, render.Options{}, withMutator(`{image: "`+image+`"}`))
		require.ErrorIs(t, err, render.ErrCannotRun)
		for _, want := range []string{"'docker info' fails", "podman is not installed", "--fn " + image + "=EXECUTABLE", "--no-render"} {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestContainersRunWithoutNetworkOnTheEngineThatWorks(t *testing.T) {
	dir := programs(t, map[string]string{"docker": "exit 1", "podman": `[ "$1" = info ] && exit; echo "$@" >args; shift $#; ` + move})

	rendered := mustRender(t, render.Options{}, withMutator(`{image: "kubeconform:v1"}`))

	assert.Equal(t, movedConfigMap, rendered["cm.yaml"])
	assert.Regexp(t, `^run --rm --interactive --name \S+ --network none --stop-timeout 0 --user 65534:65534 --security-opt no-new-privileges ghcr.io/kptdev/krm-functions-catalog/kubeconform:v1\n$`, readFile(t, dir, "args"))
}

func TestTimeLimitRemovesTheContainer(t *testing.T) {
	dir := programs(t, map[string]string{"docker": `echo "$@" >>calls; if [ "$1" = run ]; then sleep 600; fi`})

	err := renderError(t, render.Options{Timeout: 3 * time.Second}, withMutator(customImage))

	require.ErrorContains(t, err, "time limit of 3s")
	calls := readFile(t, dir, "calls")
	assert.Contains(t, calls, "rm --force "+regexp.MustCompile(`pkgvar-\w+`).FindString(calls)+"\n")
}

func TestBuiltInStandsInForImage(t *testing.T) {
	programs(t, nil)
	cases := []struct{ reason, flag, builtIn, declared string }{
		{"latest", "set-namespace:latest", "set-namespace:v0.4.1", `image: "gcr.io/kpt-fn/set-namespace:latest"`},
		{"no tag is latest", "set-namespace:latest", "set-namespace:v0.4.1", `image: set-namespace`},
		{"a mirror keeps its tag", "example.com/ns", "set-namespace", `image: "example.com/ns:v0.3.4"`},
		{"or its range", "example.com/ns", "set-namespace", `image: example.com/ns, tag: "~0.4"`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			require.NoError(t, render.CheckBuiltIn(c.builtIn))
			rendered := mustRender(t, render.Options{BuiltIns: map[string]string{c.flag: c.builtIn}}, withMutator("{"+c.declared+", configMap: {namespace: new}}"))
			assert.Equal(t, movedConfigMap, rendered["cm.yaml"])
		})
	}
	require.ErrorContains(t, render.CheckBuiltIn("set-namespace:latest"), "the built-in versions are v0.1, ")
	require.ErrorContains(t, render.CheckBuiltIn("kubeconform"), `no function named "kubeconform"`)
}

func TestWarningsOfFunctionsThatSucceed(t *testing.T) {
	programs(t, map[string]string{
		"advice": `cat; echo 'results: [{message: fine, severity: info}, {message: no limits, severity: warning, file: {path: cm.yaml}, resourceRef: {kind: ConfigMap, name: settings}}]'`,
		"older":  `cat; echo 'results: {name: older, items: [{message: deprecated, severity: warning}]}'`,
	})
	files := withMutator("{exec: older}")
	files["Kptfile"] += "  validators:\n  - {exec: advice}\n"

	rendered, warnings, err := render.New(render.Options{AllowExec: true}).RenderWithWarnings(t.Context(), files)

	require.NoError(t, err)
	assert.Equal(t, files, rendered)
	assert.Equal(t, []string{"function older: [warning]: deprecated", "function advice: [warning] ConfigMap/settings: no limits (cm.yaml)"}, warnings)
}

func TestProgramAddsALineComment(t *testing.T) {
	programs(t, map[string]string{"mark": `sed 's/level: info/& # kpt-set: ${level}/'`})
	rendered := mustRender(t, render.Options{AllowExec: true}, withMutator("{exec: mark}"))
	assert.Equal(t, configMap[:len(configMap)-1]+" # kpt-set: ${level}\n", rendered["cm.yaml"])
}
