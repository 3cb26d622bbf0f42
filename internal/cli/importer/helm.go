package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// helm runs the user's helm, so that their repositories and logins apply.
type helm struct {
	Source
	scratch string
}

// chart is a chart on disk, and what its Chart.yaml says.
type chart struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	path    string
}

func (h helm) release(ctx context.Context, values []string, lookForNewer bool) (*release, error) {
	c, err := h.chart(ctx)
	if err != nil {
		return nil, err
	}
	args, err := h.templateArgs(c, values)
	if err != nil {
		return nil, err
	}
	got, err := h.render(ctx, args)
	if err != nil {
		return nil, err
	}
	// The second render starts in the next second, so that a value taken from the clock differs too.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	again, err := h.render(ctx, args)
	if err != nil {
		return nil, err
	}
	if !maps.Equal(got.Files, again.Files) {
		fields := strings.Join(engine.DifferingFields(got.Files, again.Files), "\n  ")
		return nil, fmt.Errorf("the chart renders something else each time; set these in --values, or name an existing Secret there:\n  %s", cmp.Or(fields, "the order of its keys"))
	}
	if got.version = c.Version; lookForNewer && h.Version != "" && !isRange(h.Version) && h.localPath() == nil {
		got.newer, err = h.newerThan(ctx, c.Version)
	}
	return got, err
}

// chart downloads the chart once, so that both renders are of one version.
func (h helm) chart(ctx context.Context) (chart, error) {
	path := realPath(h.Helm)
	if h.localPath() == nil {
		if _, err := h.run(ctx, h.locate(h.Version, "pull", "--destination="+h.scratch)...); err != nil {
			return chart{}, err
		}
		pulled, _ := filepath.Glob(filepath.Join(h.scratch, "*"))
		if len(pulled) != 1 {
			return chart{}, fmt.Errorf("helm pull gave %d files, where one chart was expected", len(pulled))
		}
		path = pulled[0]
	}
	c, err := h.describe(ctx, "show", "chart", "--", path)
	if c.path = path; err == nil && h.Version != "" && !satisfies(c.Version, h.Version) {
		// Helm ignores --version for a folder or the address of one archive.
		err = fmt.Errorf("the chart has the version %s, not %s; give another --version", c.Version, h.Version)
	}
	return c, err
}

func satisfies(version, wanted string) bool {
	constraint, err := semver.NewConstraint(wanted)
	parsed, versionErr := semver.NewVersion(version)
	return version == wanted || err == nil && versionErr == nil && constraint.Check(parsed)
}

// locate completes a command that finds the chart in its repository.
func (h helm) locate(version string, args ...string) []string {
	if h.PlainHTTP {
		args = append(args, "--plain-http")
	}
	return append(args, "--repo="+h.Repo, "--version="+version, "--", h.Helm)
}

func (h helm) describe(ctx context.Context, args ...string) (c chart, err error) {
	text, err := h.run(ctx, args...)
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &c)
	}
	return c, err
}

func (h helm) newerThan(ctx context.Context, version string) (string, error) {
	// Helm fails on a range with nothing in it, which could not be told from another failure.
	highest, err := h.describe(ctx, h.locate(">="+version, "show", "chart")...)
	if err != nil || highest.Version == version {
		return "", err
	}
	return "--version " + highest.Version, nil
}

func (h helm) templateArgs(c chart, values []string) ([]string, error) {
	// With no namespace helm would take that of the user's kubeconfig.
	args := []string{"template", "--include-crds", "--skip-tests", "--namespace=" + cmp.Or(h.Namespace, "default")}
	if h.KubeVersion != "" {
		args = append(args, "--kube-version="+h.KubeVersion)
	}
	for _, version := range h.APIVersions {
		args = append(args, "--api-versions="+version)
	}
	for i, text := range values {
		name := filepath.Join(h.scratch, fmt.Sprintf("values-%d.yaml", i+1))
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--values="+name)
	}
	return append(args, "--", cmp.Or(h.ReleaseName, c.Name), c.path), nil
}

func (h helm) render(ctx context.Context, args []string) (*release, error) {
	text, err := h.run(ctx, args...)
	if err != nil {
		return nil, err
	}
	got, err := asInstalled(text, h.Namespace)
	if located, ok := errors.AsType[*yamledit.Error](err); ok {
		err = fmt.Errorf("%s: %w", templateAt(text, located.Line), located.Err)
	}
	return got, err
}

// templateAt returns the template that wrote a line of helm's output.
func templateAt(output string, line int) string {
	template := "helm's output"
	for text := range strings.Lines(output) {
		if name, found := strings.CutPrefix(text, "# Source: "); found {
			template = strings.TrimSpace(name)
		}
		if line--; line == 0 {
			break
		}
	}
	return template
}

func (h helm) run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "helm", args...)
	// In the user's working directory, helm might take a folder that has the chart's name for the chart.
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = h.scratch, &stderr, time.Second
	out, err := cmd.Output()
	switch said := strings.TrimSpace(stderr.String()); {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("a chart is rendered with helm, so install it: %w", err)
	case err != nil:
		return "", fmt.Errorf("helm %s: %s", args[0], cmp.Or(strings.TrimPrefix(said, "Error: "), err.Error()))
	}
	return string(out), nil
}

func checkValues(name, text string) error {
	roots, err := yamledit.Parse(text)
	if err != nil {
		return krm.InFile(name, err)
	}
	for _, root := range roots {
		if !yamlnode.IsNull(root) && !yamlnode.IsMap(root) {
			return fmt.Errorf("%s:%d: values must be a mapping", name, root.Line)
		}
	}
	return nil
}
