package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type result struct {
	code     int
	out, err string
}

func run(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var out, err strings.Builder
	code := Run(t.Context(), args, Streams{In: strings.NewReader(stdin), Out: &out, Err: &err})
	return result{code: code, out: out.String(), err: err.String()}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for _, cmd := range newRootCommand(Streams{}).Commands() {
		got := run(t, "", cmd.Name(), "--help")
		assert.Equal(t, ExitOK, got.code)
		_, example, _ := strings.Cut(got.out, "Examples:")
		assert.Contains(t, example, "pkgvar "+cmd.Name())
	}
}

func TestUsageErrors(t *testing.T) {
	cases := []struct{ reason, args, want string }{
		{"a misspelt command gets a suggestion", "valdate", "validate"},
		{"an unknown flag points to the help", "validate --nope", "see 'pkgvar validate --help'"},
		{"a cluster's command says that it needs one", "status -f fleet", "pkgvar status needs a cluster"},
		{"also for --repos", "approve --repos=repos", "pkgvar approve needs a cluster"},
		{"its other unknown flags point to the help", "rollback --nope", "see 'pkgvar rollback --help'"},
		{"an empty --set would choose a whole namespace", "approve --set=", "name one set"},
		{"a set is named once", "status a --set=b", "name one set"},
		{"-f is required", "validate", `"filename" not set`},
		{"a format is one of a list", "expand -f - -o xml", "must be one of yaml, json"},
		{"a shell is one of a list", "completion tcsh", `"tcsh"`},
		{"control characters are escaped", "validate --\x1b[2J", `\x1b[2J`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			got := run(t, "", strings.Fields(c.args)...)
			assert.Equal(t, ExitError, got.code)
			assert.Empty(t, got.out)
			assert.Contains(t, got.err, c.want)
		})
	}
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^pkgvar \S+ go\S+ \w+/\w+\n$`, run(t, "", "version").out)

	version = "v1.2.3"
	t.Cleanup(func() { version = "" })
	assert.Contains(t, run(t, "", "version").out, "pkgvar v1.2.3 ")
}

func TestCompletion(t *testing.T) {
	for shell, want := range map[string]string{"bash": "complete -o", "zsh": "#compdef pkgvar", "fish": "complete -c pkgvar", "powershell": "Register-ArgumentCompleter"} {
		assert.Contains(t, run(t, "", "completion", shell).out, want)
	}
	assert.Contains(t, run(t, "", "__complete", "expand", "-o", "").out, "yaml\njson\n")
}
