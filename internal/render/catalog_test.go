package render_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// catalogCase is .expected/config.yaml of one of the catalog's examples or tests.
type catalogCase struct {
	TestType string            `json:"testType"`
	FnConfig string            `json:"fnConfig"`
	Args     map[string]string `json:"args"`
	ExitCode int               `json:"exitCode"`
}

// TestCatalogsOwnCases runs, for each built-in release, the examples and tests that the catalog had at its tag.
// FUNCTIONS_CATALOG is a clone of kptdev/krm-functions-catalog.
func TestCatalogsOwnCases(t *testing.T) {
	catalog := os.Getenv("FUNCTIONS_CATALOG")
	if catalog == "" {
		t.Skip("FUNCTIONS_CATALOG is not set")
	}
	release, seen := regexp.MustCompile(`([\w-]+)/(v\d+\.\d+\.\d+)$`), map[string]bool{}
	for tag := range strings.FieldsSeq(testfiles.Git(t, catalog, "tag")) {
		parts := release.FindStringSubmatch(tag)
		if parts == nil || seen[parts[0]] || render.CheckBuiltIn(parts[1]+":"+parts[2]) != nil {
			continue
		}
		seen[parts[0]] = true
		name, image := parts[1], parts[1]+":"+parts[2]
		for file := range strings.Lines(testfiles.Git(t, catalog, "ls-tree", "-r", "-d", "--name-only", tag, "examples", "tests") + "\n") {
			if folder, isCase := strings.CutSuffix(file, "/.expected\n"); isCase && strings.Contains(folder, "/"+name) {
				t.Run(image+"/"+folder, func(t *testing.T) { runCatalogCase(t, catalog, tag+":"+folder, name, image) })
			}
		}
	}
	require.NotEmpty(t, seen)
}

func runCatalogCase(t *testing.T, catalog, tree, name, image string) {
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "case.tar")
	testfiles.Git(t, catalog, "archive", "--output", archive, tree)
	require.NoError(t, exec.Command("tar", "-xf", archive, "-C", dir).Run())
	files := testfiles.Read(t, dir)
	var config catalogCase
	require.NoError(t, yaml.Unmarshal([]byte(files[".expected/config.yaml"]), &config))
	if script := files["set-replicas.star"]; script != "" && !strings.Contains(script, "int(") {
		t.Skip("the case needs a kpt from before 2022, which passed an argument of digits as a number")
	}
	if patch := files[".expected/diff.patch"]; patch != "" {
		testfiles.Write(t, dir, krm.Files{".expected/diff.patch": strings.TrimSuffix(patch, "\n") + "\n"})
		testfiles.Git(t, dir, "apply", "--recount", ".expected/diff.patch")
	}
	want := testfiles.Read(t, dir)
	switch script := files[".expected/exec.sh"]; {
	case script != "":
		files[krm.KptfileName] = kptfile(evaluatedBy(t, script, image, files)...)
	case config.TestType == "eval":
		files[krm.KptfileName] = kptfile(evaluation(t, image, strings.TrimPrefix(config.FnConfig, "../"), config.Args))
	case files[krm.KptfileName] == "":
		files[krm.KptfileName] = kptfile(evaluation(t, image, "fn-config.yaml", nil))
	}
	if want[krm.KptfileName] == "" {
		files[".krmignore"], want[".krmignore"] = ".expected\n", ".expected\n"
	}
	// The first releases are older than kpt.dev/v1, which has the same pipeline.
	files[krm.KptfileName] = strings.Replace(files[krm.KptfileName], "kpt.dev/v1alpha2", "kpt.dev/v1", 1)

	programs(t, nil)
	rendered, err := render.New(render.Options{BuiltIns: map[string]string{name: image}}).Render(t.Context(), files)

	if config.ExitCode != 0 {
		require.Error(t, err)
		require.NotErrorIs(t, err, render.ErrCannotRun)
		return
	}
	if errors.Is(err, render.ErrCannotRun) || err != nil && strings.Contains(err.Error(), "scripts have no network access") {
		t.Skip(err)
	}
	require.NoError(t, err)
	// kpt did not always show functions the Kptfile and their config.
	hidden := func(file, _ string) bool {
		return path.Base(file) == krm.KptfileName || strings.HasPrefix(file, ".expected/") || strings.Contains(files[krm.KptfileName], file) && want[file] == files[file]
	}
	maps.DeleteFunc(rendered, hidden)
	maps.DeleteFunc(want, hidden)
	assertSameMeaning(t, want, rendered)
}

func evaluation(t *testing.T, image, configPath string, arguments map[string]string) string {
	declared, err := json.Marshal(v1alpha1.Function{Image: image, ConfigPath: configPath, ConfigMap: arguments})
	require.NoError(t, err)
	return string(declared)
}

// evaluatedBy turns a shell script of `kpt fn eval` commands into mutators, and skips a case with any other command.
func evaluatedBy(t *testing.T, script, image string, files krm.Files) (mutators []string) {
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		words, err := shlex.Split(line)
		require.NoError(t, err)
		if len(words) == 0 || words[0] == "set" {
			continue
		}
		if !strings.HasPrefix(line, "kpt fn eval") || slices.Contains(words, "|") {
			t.Skip("the case needs a shell: ", line)
		}
		configPath, arguments := "", map[string]string{}
		for i, word := range words {
			if key, value, isPair := strings.Cut(word, "="); isPair && !strings.HasPrefix(word, "-") {
				arguments[key] = cmp.Or(files[strings.TrimSuffix(strings.TrimPrefix(value, "$(cat "), ")")], value)
			} else if word == "--fn-config" {
				configPath = words[i+1]
			}
		}
		mutators = append(mutators, evaluation(t, image, configPath, arguments))
	}
	return mutators
}
