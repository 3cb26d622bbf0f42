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

// gh keeps the open pull request in a file. Like the real one, it refuses a second.
const gh = `#!/bin/sh
case $2 in
list) cat "$0.open" 2>/dev/null || true ;;
create) [ ! -e "$0.open" ] && echo promote >"$0.open" ;;
esac
`

// workflow runs the jobs of docs/gitops.md on the bundled example, whose canary is berlin.
type workflow struct {
	// exampleFleet is a person's checkout.
	exampleFleet
	origin, bin string

	Env  map[string]string
	Jobs map[string]struct{ Steps []struct{ Name, Run string } }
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
func (w *workflow) job(name string) (code int, summary string) {
	dir, temp := w.TempDir(), w.TempDir()
	testfiles.Git(w, dir, "clone", "--quiet", w.origin, ".")
	require.NotEmpty(w, w.Jobs[name].Steps)
	for _, step := range w.Jobs[name].Steps {
		if step.Run == "" || step.Name == "install" || code != 0 {
			continue
		}
		cmd := exec.Command("bash", "-e", "-c", step.Run)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + w.bin + ":" + os.Getenv("PATH"), "HOME=" + temp, "GITHUB_STEP_SUMMARY=" + temp + "/summary"}
		for key, value := range w.Env {
			cmd.Env = append(cmd.Env, key+"="+value)
		}
		out, err := cmd.CombinedOutput()
		w.Logf("%s: %v\n%s", name, err, out)
		code = cmd.ProcessState.ExitCode()
	}
	return code, testfiles.Read(w, temp)["summary"]
}

// promote runs that job, and checks its exit code and which sites its pull request changes.
func (w *workflow) promote(wantCode int, wantSites ...string) {
	w.Helper()
	code, _ := w.job("promote")
	require.Equal(w, wantCode, code)
	var sites []string
	for _, site := range []string{"berlin", "lima", "osaka"} {
		if testfiles.Git(w, w.origin, "diff", "--name-only", "main", "promote", "--", "repos/"+site) != "" {
			sites = append(sites, site)
		}
	}
	require.Equal(w, wantSites, sites)
}

func (w *workflow) merge() {
	require.NoError(w, os.Remove(filepath.Join(w.bin, "gh.open")), "no pull request is open")
	testfiles.Git(w, w.dir, "pull", "--quiet", "--ff-only", w.origin, "promote")
	testfiles.Git(w, w.dir, "push", "--quiet", w.origin, "main")
}

func TestTheWorkflowPromotesOneWaveAtATime(t *testing.T) {
	w := newWorkflow(t)
	w.edit("repos/catalog/web/deployment.yaml", "nginx:1.27.0", "nginx:1.28.0")
	w.push()
	code, summary := w.job("review")
	assert.Equal(t, 0, code)
	assert.Contains(t, summary, "+          image: nginx:1.28.0")

	w.promote(0, "berlin")
	w.promote(0, "berlin") // while its pull request is open
	w.merge()
	w.promote(0, "lima", "osaka")
	w.merge()
	w.promote(0)
	assert.NoFileExists(t, filepath.Join(w.bin, "gh.open"))

	require.NoError(t, os.Remove(filepath.Join(w.dir, "fleet/osaka.yaml")))
	w.push()
	w.promote(0, "osaka")
	w.merge()
	assert.NoDirExists(t, filepath.Join(w.dir, "repos/osaka/web"))
}

func TestTheWorkflowStopsAtAConflictUntilItIsSettled(t *testing.T) {
	w := newWorkflow(t)
	w.edit("repos/berlin/web/deployment.yaml", "replicas: 2", "replicas: 4")
	w.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 5")
	w.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	w.push()
	code, summary := w.job("review")
	assert.NotEqual(t, 0, code)
	assert.Contains(t, summary, "**held** `berlin/web`")
	w.promote(ExitNeedsPerson)

	require.Equal(t, ExitDifference, w.run("build", "--variant=web-berlin-web").code)
	w.edit("repos/berlin/web/deployment.yaml", "replicas: 3", "replicas: 4")
	require.Equal(t, ExitOK, w.run("build", "--variant=web-berlin-web").code)
	w.push()
	w.promote(ExitNeedsPerson, "osaka")
}

func TestTheWorkflowNeedsNoWaves(t *testing.T) {
	w := newWorkflow(t)
	w.Env["WAVES"] = ""
	testfiles.Write(t, w.dir, krm.Files{"repos/catalog/web/README": "new\n"})
	w.push()
	w.promote(0, "berlin", "lima", "osaka")
}
