package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// addTo starts a YAML block that the reader adds to the end of a file. "# PATH" starts a whole file.
const addTo = "# Add to "

// reader follows a guide in a folder.
type reader struct {
	*testing.T
	dir string
	env []string
}

func newReader(t *testing.T, files krm.Files) reader {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "pkgvar")))
	config := filepath.Join(testfiles.Dir(t, krm.Files{"config": "[user]\nname = Reader\nemail = reader@example.com\n"}), "config")
	return reader{T: t, dir: testfiles.Dir(t, files), env: append(os.Environ(),
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL="+config)}
}

// follow writes a guide's YAML blocks to their files, and runs its console blocks.
func (r reader) follow(guide string) {
	commands := 0
	for _, block := range blocksOf(guide) {
		switch block.language {
		case "yaml":
			comment, text, _ := strings.Cut(block.text, "\n")
			path, adds := strings.CutPrefix(comment, addTo)
			if adds {
				text = testfiles.Read(r, r.dir)[path] + text
			}
			testfiles.Write(r, r.dir, krm.Files{strings.TrimPrefix(path, "# "): text})
		case "console":
			for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(block.text, -1)[1:] {
				command, output, _ := strings.Cut(step, "\n")
				r.run(command, output)
				commands++
			}
		}
	}
	require.Positive(r, commands)
}

// run compares a command's output with the page's, where a line "..." stands for any lines.
// The command must succeed, unless it ends in a comment such as "# exits with 1".
func (r reader) run(command, shown string) {
	wantCode := "0"
	if _, code, found := strings.Cut(command, "# exits with "); found {
		wantCode = code
	}
	shell := exec.CommandContext(r.Context(), "sh", "-c", command)
	shell.Dir, shell.Env = r.dir, r.env
	output, err := shell.CombinedOutput()
	require.Equal(r, wantCode, strconv.Itoa(shell.ProcessState.ExitCode()), "%s: %v\n%s", command, err, output)
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`+"\n", `(.*\n)*`)
	require.True(r, regexp.MustCompile("^"+pattern+"$").Match(output), "%s\nThe page shows:\n%sIt printed:\n%s", command, shown, output)
}

func TestTheREADME(t *testing.T) {
	r := newReader(t, nil)
	// A local repository stands in for the public one.
	podinfo := testfiles.Dir(t, krm.Files{
		"kustomize/kustomization.yaml": "resources: [hpa.yaml]\n",
		"kustomize/hpa.yaml":           "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata:\n  name: podinfo\nspec:\n  maxReplicas: 4\n",
	})
	testfiles.Commit(t, podinfo, "release", "6.7.0")
	r.env = append(r.env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+podinfo+".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/stefanprodan/podinfo")
	r.follow(read(t, "README.md"))
}

func TestTheTutorial(t *testing.T) {
	newReader(t, testfiles.Read(t, root+"/examples")).follow(read(t, "docs/tutorial.md"))
}

func TestTheRecipes(t *testing.T) {
	recipes := strings.Split(read(t, "docs/recipes.md"), "\n## ")[1:]
	require.NotEmpty(t, recipes)
	for _, recipe := range recipes {
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			r := newReader(t, testfiles.Read(t, root+"/examples"))
			r.run("pkgvar build -f fleet --repos repos", "...\n")
			r.follow(recipe)
		})
	}
}

func TestTheInstallationOverlayBuilds(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"overlay/kustomization.yaml": blocksOf(read(t, "docs/install.md"))[0].text})
	require.NoError(t, os.CopyFS(filepath.Join(dir, "config"), os.DirFS(root+"/config")))
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(dir, "overlay"))
	require.NoError(t, err)
	manifests, err := built.AsYaml()
	require.NoError(t, err)
	for _, want := range []string{"- --allow-publish", "- --namespaces=edge,core", "image: registry.example.com/pkgvar-controller:v1"} {
		require.Contains(t, string(manifests), want)
	}
}
