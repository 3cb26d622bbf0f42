package testenv

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installation is what it takes to run the controller.
type installation struct {
	binary  string
	account *account
}

func (e *Env) install() (*installation, error) {
	binary := os.Getenv("PKGVAR_CONTROLLER_BIN")
	if binary == "" {
		binary = filepath.Join(e.dir, "pkgvar-controller")
		build := exec.Command("go", "build", "-race="+strconv.FormatBool(hasRaceDetector()), "-o", binary, "./cmd/pkgvar-controller")
		build.Dir = e.Root
		if _, err := output(build); err != nil {
			return nil, err
		}
	}
	account, err := e.installAccount()
	return &installation{binary: binary, account: account}, err
}

// hasRaceDetector reports whether the tests were built with -race. The controller then is too.
func hasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Controller is a running pkgvar-controller.
type Controller struct {
	*process

	metricsPort, probePort int
}

// StartController starts the controller, as the service account of config/default and with
// further flags, and waits until it is alive. It runs until it is ended or the Env stops.
func (e *Env) StartController(flags ...string) (*Controller, error) {
	installed, err := e.prepared()
	if err != nil {
		return nil, fmt.Errorf("installing the controller: %w", err)
	}
	c := &Controller{}
	if c.metricsPort, err = freePort(); err != nil {
		return nil, err
	}
	if c.probePort, err = freePort(); err != nil {
		return nil, err
	}
	command := exec.Command(installed.binary, "--metrics-bind-address="+address(c.metricsPort), "--health-probe-bind-address="+address(c.probePort))
	command.Args = append(command.Args, flags...)
	command.Env = append(os.Environ(), "KUBECONFIG="+installed.account.kubeconfig)
	if c.process, err = e.spawn("controller", command); err != nil {
		return nil, err
	}
	e.onStop(func() error {
		if _, report, found := strings.Cut(c.Log(), "WARNING: DATA RACE"); found {
			return fmt.Errorf("the controller had a data race:%.8000s", report)
		}
		return nil
	})
	err = e.retry(func() error {
		if !c.Running() {
			return nil
		}
		return c.Probe("healthz")
	})
	if err != nil || !c.Running() {
		c.Kill()
		return nil, errors.Join(fmt.Errorf("the controller did not start:\n%s", c.Log()), err)
	}
	return c, nil
}

// RunController is StartController for the length of one test. A failed test shows the log's end.
func (e *Env) RunController(t testing.TB, flags ...string) *Controller {
	t.Helper()
	c, err := e.StartController(flags...)
	require.NoError(t, err)
	t.Cleanup(func() {
		c.Kill()
		assert.NotContains(t, c.Log(), "Observed a panic")
		if t.Failed() {
			t.Log("the controller's log ends:\n" + c.LogAbout(""))
		}
	})
	return c
}

// ControllerNamespace returns the namespace that config/default runs the controller in.
func (e *Env) ControllerNamespace() (string, error) {
	installed, err := e.prepared()
	if err != nil {
		return "", err
	}
	return installed.account.namespace, nil
}

// Stop asks the controller to end, as Kubernetes does. It fails unless the controller exits cleanly.
func (c *Controller) Stop() error {
	if err := c.command.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-c.exited:
		return c.exitErr
	case <-time.After(Timeout):
		c.Kill()
		return errors.New("the controller ignored SIGTERM")
	}
}

// LogAbout returns the last lines of the log that contain text.
func (c *Controller) LogAbout(text string) string {
	const most = 25
	var lines []string
	for line := range strings.Lines(c.Log()) {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-most):], "")
}

// Metrics returns the controller's metrics in Prometheus' text format.
func (c *Controller) Metrics() (string, error) {
	return fetch(c.metricsPort, "metrics")
}

// Probe asks "healthz" or "readyz".
func (c *Controller) Probe(name string) error {
	_, err := fetch(c.probePort, name)
	return err
}

func fetch(port int, path string) (string, error) {
	response, err := (&http.Client{Timeout: Timeout}).Get("http://" + address(port) + "/" + path)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("/%s: %s: %s", path, response.Status, body)
	}
	return string(body), err
}
