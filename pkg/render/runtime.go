package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/google/shlex"
	kptfilev1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	kptfn "github.com/kptdev/kpt/pkg/fn"
	"github.com/kptdev/kpt/pkg/lib/runneroptions"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/render/internal/builtin"
	"github.com/pkgvar/pkgvar/pkg/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/render/internal/program"
)

// runtime gives kpt the functions of one render. It keeps what went wrong, because kpt's
// errors lose the function's name, results and stderr.
type runtime struct {
	renderer *Renderer
	direct   []*yaml.Node // the resources that bypass kpt; see shortcut
	started  int
	last     string
	failure  *functionError
}

// GetRunner implements kpt's FunctionRuntime.
func (r *runtime) GetRunner(ctx context.Context, declared *kptfilev1.Function) (kptfn.FunctionRunner, error) {
	if declared.Image == runneroptions.FuncGenPkgContext {
		return nil, nil // kpt then uses its own, which runs in process
	}
	label := cmp.Or(declared.Image, declared.Exec)
	if declared.Name != "" {
		label = fmt.Sprintf("%s (%s)", declared.Name, label)
	}
	run, timeout, err := r.renderer.find(declared)
	if err != nil {
		r.failure = &functionError{Function: label, Err: err}
		return nil, r.failure
	}
	if len(r.direct) > 0 {
		run = r.renderer.findEditor(declared.Image).With(r.direct)
	}
	timeout = cmp.Or(r.renderer.options.Timeout, timeout)

	return runnerFunc(func(in io.Reader, out io.Writer) error {
		r.started++
		r.last = label
		if r.failure = call(ctx, run, timeout, in, out); r.failure != nil {
			r.failure.Function = label
			return r.failure
		}
		return nil
	}), nil
}

type runnerFunc func(io.Reader, io.Writer) error

func (f runnerFunc) Run(in io.Reader, out io.Writer) error { return f(in, out) }

func call(ctx context.Context, run function.Func, timeout time.Duration, in io.Reader, out io.Writer) *functionError {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	output, err := run(ctx, in)
	if err == nil {
		_, err = io.Copy(out, bytes.NewReader(output.ResourceList))
	}
	if err == nil {
		return nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("stopped at the time limit of %v; --fn-timeout raises it", timeout)
	}
	return &functionError{Results: output.Results, Stderr: output.Stderr, Err: err}
}

// find returns the way to run a function, and its default time limit.
func (r *Renderer) find(declared *kptfilev1.Function) (function.Func, time.Duration, error) {
	if declared.Exec != "" {
		run, err := r.findExec(declared.Exec)
		return run, DefaultProgramTimeout, err
	}
	wanted := parseImage(declared.Image)
	if executable := r.executableFor(wanted); executable != "" {
		return program.Command(executable), DefaultProgramTimeout, nil
	}
	if run := builtin.Find(wanted.name, wanted.version); run != nil {
		return run, DefaultScriptTimeout, nil
	}
	run, err := r.containers.Image(pullable(declared.Image))
	if err != nil {
		choices := fmt.Sprintf("start docker or podman, give --fn %s=EXECUTABLE, or skip rendering with --no-render", declared.Image)
		if tags := builtin.Tags(wanted.name); len(tags) > 0 {
			choices = fmt.Sprintf("use a built-in version (%s), %s", strings.Join(tags, ", "), choices)
		}
		return nil, 0, fmt.Errorf("%w: the image is not built in, and %w; %s", ErrCannotRun, err, choices)
	}
	return run, DefaultProgramTimeout, nil
}

func (r *Renderer) executableFor(wanted image) string {
	return cmp.Or(r.executables[wanted], r.executables[image{name: wanted.name}])
}

// findEditor returns nil unless the image runs as a built-in editor.
func (r *Renderer) findEditor(reference string) builtin.Editor {
	wanted := parseImage(reference)
	if r.executableFor(wanted) != "" {
		return nil
	}
	return builtin.FindEditor(wanted.name, wanted.version)
}

func (r *Renderer) findExec(command string) (function.Func, error) {
	if !r.options.AllowExec {
		return nil, fmt.Errorf("%w: an exec function runs with your rights; give --allow-exec if you trust the package", ErrCannotRun)
	}
	words, err := shlex.Split(command)
	if err != nil {
		return nil, fmt.Errorf("exec is not a command line: %w", err)
	}
	if len(words) == 0 {
		return nil, errors.New("exec names no program")
	}
	return program.Command(words[0], words[1:]...), nil
}
