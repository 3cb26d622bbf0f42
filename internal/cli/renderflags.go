package cli

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/render"
)

// renderFlags say how the functions of a pipeline run.
type renderFlags struct {
	executables []string
	allowExec   bool
	noRender    bool
	timeout     time.Duration
}

func addRenderFlags(cmd *cobra.Command) *renderFlags {
	f, flags := &renderFlags{}, cmd.Flags()
	flags.StringArrayVar(&f.executables, "fn", nil, "run an executable in place of an image, as `IMAGE=EXECUTABLE`, or a built-in function, as IMAGE=builtin:NAME[:TAG]; repeatable")
	flags.BoolVar(&f.allowExec, "allow-exec", false, "run the exec functions of Kptfiles, with your rights")
	flags.BoolVar(&f.noRender, "no-render", false, "do not run the Kptfiles' pipelines")
	flags.DurationVar(&f.timeout, "fn-timeout", 0, fmt.Sprintf("time limit for each function (default %v for a script, %v for a program or container)",
		render.DefaultScriptTimeout, render.DefaultProgramTimeout))
	return f
}

// renderer returns nil when rendering is turned off.
func (f *renderFlags) renderer() (*render.Renderer, error) {
	if f.noRender {
		return nil, nil
	}
	if f.timeout < 0 {
		return nil, fmt.Errorf("--fn-timeout %v: must not be negative", f.timeout)
	}
	options := render.Options{Executables: map[string]string{}, BuiltIns: map[string]string{}, AllowExec: f.allowExec, Timeout: f.timeout}
	for _, pair := range f.executables {
		image, executable, _ := strings.Cut(pair, "=")
		if image == "" || executable == "" {
			return nil, fmt.Errorf("--fn %q: must be IMAGE=EXECUTABLE or IMAGE=builtin:NAME[:TAG]", pair)
		}
		if options.Executables[image]+options.BuiltIns[image] != "" {
			return nil, fmt.Errorf("--fn: the image %q is given twice", image)
		}
		var err error
		if builtIn, ok := strings.CutPrefix(executable, "builtin:"); ok {
			options.BuiltIns[image], err = builtIn, render.CheckBuiltIn(builtIn)
		} else {
			options.Executables[image], err = exec.LookPath(executable)
		}
		if err != nil {
			return nil, fmt.Errorf("--fn %s: %w", image, err)
		}
	}
	return render.New(options), nil
}
