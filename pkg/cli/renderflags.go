package cli

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/pkg/render"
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
	flags.StringArrayVar(&f.executables, "fn", nil, "run an executable in place of an image, as `IMAGE=EXECUTABLE`; repeatable")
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
	options := render.Options{Executables: map[string]string{}, AllowExec: f.allowExec, Timeout: f.timeout}
	for _, pair := range f.executables {
		image, executable, _ := strings.Cut(pair, "=")
		if image == "" || executable == "" {
			return nil, fmt.Errorf("--fn %q: must be IMAGE=EXECUTABLE", pair)
		}
		if _, twice := options.Executables[image]; twice {
			return nil, fmt.Errorf("--fn: the image %q is given twice", image)
		}
		path, err := exec.LookPath(executable)
		if err != nil {
			return nil, fmt.Errorf("--fn %s: %w", image, err)
		}
		options.Executables[image] = path
	}
	return render.New(options), nil
}
