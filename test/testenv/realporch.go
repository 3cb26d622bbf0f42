package testenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// auditPolicy records the requests to Porch, so that they can be counted.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts"]
    resources: [{group: porch.kpt.dev}]
  - level: None
`

const crashLogBytes = 4096

var crashLine = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// realPorch is the backend that runs Porch's own API server over a git server.
type realPorch struct {
	*gitServer

	env            *Env
	binary, crdDir string
	// controllers is set for a Porch after v1.5, and schema for the database cache.
	controllers, schema string
	database            []string
	port                int
	running             *process
}

func (p *realPorch) crds() string {
	return p.crdDir
}

func (p *realPorch) auditLog() string {
	return filepath.Join(p.env.dir, "audit.log")
}

func (p *realPorch) addAPIServerFlags(flags map[string]string) error {
	policy := filepath.Join(p.env.dir, "audit.yaml")
	flags["audit-policy-file"], flags["audit-log-path"] = policy, p.auditLog()
	return os.WriteFile(policy, []byte(auditPolicy), 0o600)
}

func (p *realPorch) start() (_ int, err error) {
	if p.gitServer, err = p.env.startGitServer(); err != nil {
		return 0, err
	}
	if p.port, err = freePort(); err != nil {
		return 0, err
	}
	if p.schema != "" {
		if err := p.startDatabase(); err != nil {
			return 0, err
		}
	}
	if p.controllers != "" {
		if err := errors.Join(p.declareFunctions(), p.startControllers()); err != nil {
			return 0, err
		}
	}
	return p.port, p.setDown(false)
}

func (p *realPorch) environment() []string {
	return slices.Concat(os.Environ(), p.database, []string{"OTEL_TRACES_EXPORTER=none", "OTEL_METRICS_EXPORTER=none"})
}

func (p *realPorch) setDown(down bool) error {
	if down {
		p.running.Kill()
		p.running = nil
		return nil
	}
	if p.running != nil && p.running.Running() {
		return nil
	}
	// Nothing listens at the function runner's address, so only the built-in functions run.
	noRunner, err := freePort()
	if err != nil {
		return err
	}
	command := exec.Command(p.binary, "--bind-address="+loopback, "--secure-port="+strconv.Itoa(p.port),
		"--kubeconfig="+p.env.kubeconfig, "--cache-directory=porch-cache", "--cert-dir=porch-certs", "--function-runner="+address(noRunner))
	if p.schema != "" {
		command.Args = append(command.Args, "--cache-type=db")
	}
	if p.controllers != "" {
		command.Args = append(command.Args, "--disable-admission-plugins=MutatingAdmissionPolicy")
	}
	command.Args = append(command.Args, strings.Fields(os.Getenv("PORCH_ARGS"))...)
	command.Env = p.environment()
	if p.running, err = p.env.spawn("porch", command); err != nil {
		return err
	}
	started := p.running
	p.env.onStop(func() error { return p.describeExit(started) })
	return nil
}

// describeExit reports a Porch that ended unasked, which fails every later test without saying why.
func (p *realPorch) describeExit(started *process) error {
	if started != p.running || started.Running() {
		return nil
	}
	log := started.Log()
	from := max(0, len(log)-crashLogBytes)
	if crash := crashLine.FindStringIndex(log); crash != nil {
		from = crash[0]
	}
	return fmt.Errorf("the real Porch exited by itself (%s):\n%s", started.command.ProcessState, log[from:min(len(log), from+crashLogBytes)])
}

// auditEvent is the part of a line of the audit log that identifies a request.
type auditEvent struct {
	Verb      string
	User      struct{ Username string }
	ObjectRef struct{ Namespace, Resource, Subresource string }
}

func (p *realPorch) requests() (map[porchdouble.Request]int, error) {
	text, err := os.ReadFile(p.auditLog())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	counts := map[porchdouble.Request]int{}
	for line := range strings.Lines(string(text)) {
		if !strings.HasSuffix(line, "\n") {
			break // It is still being written.
		}
		var event auditEvent
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return nil, err
		}
		object := event.ObjectRef
		counts[porchdouble.Request{
			User:      event.User.Username,
			Namespace: object.Namespace,
			Verb:      event.Verb,
			Resource:  path.Join(object.Resource, object.Subresource),
		}]++
	}
	return counts, nil
}
