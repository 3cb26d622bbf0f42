package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// TestMain lets a script run the test binary as pkgvar.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "pkgvar" {
		os.Exit(Run(context.Background(), os.Args[1:], Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	os.Exit(m.Run())
}

// gh keeps a branch's open pull request in a file. Like the real one, it refuses a second.
const gh = `#!/bin/sh
case $2 in
list) cat "$0.$4" 2>/dev/null || true ;;
create) [ ! -e "$0.$4" ] && echo "$4" >"$0.$4" ;;
esac
`

// workflow runs the jobs of docs/gitops.md on the bundled example, whose canary is berlin.
type workflow struct {
	// exampleFleet is a person's checkout.
	exampleFleet
	origin, bin string

	Env  map[string]string
	Jobs map[string]struct {
		Strategy struct{ Matrix struct{ Set []string } }
		Steps    []struct{ Name, Run string }
	}
}

func newWorkflow(t *testing.T) *workflow {
	t.Parallel()
	w := &workflow{exampleFleet: buildExample(t), origin: t.TempDir(), bin: t.TempDir()}
	doc, err := os.ReadFile("../../docs/gitops.md")
	require.NoError(t, err)
	_, text, _ := strings.Cut(string(doc), "```yaml\nname: fleet\n")
	text, _, _ = strings.Cut(text, "```")
	require.NoError(t, yaml.Unmarshal([]byte(text), w))

	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(w.bin, "pkgvar")))
	require.NoError(t, os.WriteFile(filepath.Join(w.bin, "gh"), []byte(gh), 0o755))

	w.edit("fleet/set.yaml", "  targets:\n", "  rollout: {waves: [{matchLabels: {ring: canary}}]}\n  targets:\n")
	w.edit("fleet/berlin.yaml", "tier: edge\n", "tier: edge\n    ring: canary\n")
	testfiles.Git(t, w.origin, "init", "--quiet", "--bare", "--initial-branch=main")
	w.push()
	return w
}

func (w *workflow) push() {
	testfiles.Commit(w, w.dir, "change")
	testfiles.Git(w, w.dir, "push", "--quiet", w.origin, "main")
}

// job runs a job's commands in a new checkout of main, as a runner does, and returns the exit code and the job's summary.
func (w *workflow) job(name, set string) (code int, summary string) {
	dir, temp := w.TempDir(), w.TempDir()
	testfiles.Git(w, dir, "clone", "--quiet", w.origin, ".")
	require.NotEmpty(w, w.Jobs[name].Steps)
	for _, step := range w.Jobs[name].Steps {
		if step.Run == "" || step.Name == "install" || code != 0 {
			continue
		}
		cmd := exec.Command("bash", "-e", "-c", step.Run)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + w.bin + ":" + os.Getenv("PATH"), "HOME=" + temp, "SET=" + set, "GITHUB_STEP_SUMMARY=" + temp + "/summary"}
		for key, value := range w.Env {
			cmd.Env = append(cmd.Env, key+"="+value)
		}
		out, err := cmd.CombinedOutput()
		w.Logf("%s: %v\n%s", name, err, out)
		code = cmd.ProcessState.ExitCode()
	}
	return code, testfiles.Read(w, temp)["summary"]
}

func branchOf(set string) string { return strings.TrimSuffix("promote-"+set, "-") }

// promote runs that job for a set, and checks its exit code and which folders its pull request changes.
func (w *workflow) promote(set string, wantCode int, wantFolders ...string) {
	w.Helper()
	code, _ := w.job("promote", set)
	require.Equal(w, wantCode, code)
	var folders []string
	for _, folder := range []string{"berlin", "eu", "lima", "osaka"} {
		if testfiles.Git(w, w.origin, "diff", "--name-only", "main", branchOf(set), "--", "repos/"+folder) != "" {
			folders = append(folders, folder)
		}
	}
	require.Equal(w, wantFolders, folders)
}

func (w *workflow) merge(set string) {
	require.NoError(w, os.Remove(filepath.Join(w.bin, "gh."+branchOf(set))), "no pull request is open")
	testfiles.Git(w, w.dir, "pull", "--quiet", "--ff-only", w.origin, branchOf(set))
	testfiles.Git(w, w.dir, "push", "--quiet", w.origin, "main")
}

func TestTheWorkflowPromotesOneWaveAtATime(t *testing.T) {
	w := newWorkflow(t)
	w.edit("repos/catalog/web/deployment.yaml", "nginx:1.27.0", "nginx:1.28.0")
	w.push()
	code, summary := w.job("review", "")
	assert.Equal(t, 0, code)
	assert.Contains(t, summary, "+          image: nginx:1.28.0")

	w.promote("web", 0, "berlin")
	w.promote("web", 0, "berlin") // while its pull request is open
	w.merge("web")
	w.promote("web", 0, "lima", "osaka")
	w.merge("web")
	w.promote("web", 0)
	assert.NoFileExists(t, filepath.Join(w.bin, "gh.promote-web"))

	require.NoError(t, os.Remove(filepath.Join(w.dir, "fleet/osaka.yaml")))
	w.push()
	w.promote("web", 0, "osaka")
	w.merge("web")
	assert.NoDirExists(t, filepath.Join(w.dir, "repos/osaka/web"))
}

func TestTheWorkflowStopsAtAConflictUntilItIsSettled(t *testing.T) {
	w := newWorkflow(t)
	w.edit("repos/berlin/web/deployment.yaml", "replicas: 2", "replicas: 4")
	w.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 5")
	w.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	w.push()
	code, summary := w.job("review", "")
	assert.NotEqual(t, 0, code)
	assert.Contains(t, summary, "**held** `berlin/web`")
	w.promote("web", ExitNeedsPerson)

	require.Equal(t, ExitDifference, w.run("build", "--variant=web-berlin-web").code)
	w.edit("repos/berlin/web/deployment.yaml", "replicas: 3", "replicas: 4")
	require.Equal(t, ExitOK, w.run("build", "--variant=web-berlin-web").code)
	w.push()
	w.promote("web", ExitNeedsPerson, "osaka")
}

func TestTheWorkflowNeedsNoWaves(t *testing.T) {
	w := newWorkflow(t)
	w.Env["WAVES"] = ""
	testfiles.Write(t, w.dir, krm.Files{"repos/catalog/web/README": "new\n"})
	w.push()
	w.promote("web", 0, "berlin", "lima", "osaka")
}

func TestTheWorkflowTakesAChangeThroughARegionToTheCanaryFirst(t *testing.T) {
	w := newWorkflow(t)
	require.Equal(t, []string{"web", ""}, w.Jobs["promote"].Strategy.Matrix.Set)
	testfiles.Write(t, w.dir, krm.Files{"repos/eu/README": "", "fleet/eu.yaml": "apiVersion: config.porch.kpt.dev/v1alpha1\nkind: PackageVariant\nmetadata: {name: eu}\n" +
		"spec: {upstream: {repo: catalog, package: web}, downstream: {repo: eu, package: web}, injectors: [{name: berlin}]}\n"})
	w.edit("fleet/set.yaml", "repo: catalog", "repo: eu")
	require.Equal(t, ExitOK, w.run("build").code)
	w.edit("repos/catalog/web/deployment.yaml", "nginx:1.27.0", "nginx:1.28.0")
	w.push()

	w.promote("", 0, "eu")
	w.promote("web", 0, "berlin", "eu")
	w.merge("web")
	assert.Contains(t, testfiles.Read(t, w.dir)["repos/berlin/web/deployment.yaml"], "nginx:1.28.0")
	w.promote("", 0)
	w.promote("web", 0, "lima", "osaka")
}

func TestOneSetsConflictDoesNotHoldAnothersFix(t *testing.T) {
	w := newWorkflow(t)
	require.NoError(t, os.CopyFS(filepath.Join(w.dir, "repos/catalog/api"), os.DirFS(filepath.Join(w.dir, "repos/catalog/web"))))
	testfiles.Write(t, w.dir, krm.Files{"fleet/api.yaml": strings.ReplaceAll(testfiles.Read(t, w.dir)["fleet/set.yaml"], "web", "api")})
	require.Equal(t, ExitOK, w.run("build").code)
	w.edit("repos/berlin/web/deployment.yaml", "replicas: 2", "replicas: 4")
	w.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	w.edit("repos/catalog/api/deployment.yaml", "nginx:1.27.0", "nginx:1.27.1")
	w.push()

	w.promote("web", ExitNeedsPerson)
	w.promote("api", 0, "berlin")
	w.merge("api")
	w.promote("api", 0, "lima", "osaka")
}
