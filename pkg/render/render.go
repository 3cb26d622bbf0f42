// Package render runs a package's Kptfile pipeline in memory, on kpt's renderer.
// That logs each step through klog, so a program that wants quiet sets klog's logger.
package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	kptfn "github.com/kptdev/kpt/pkg/fn"
	"github.com/kptdev/kpt/pkg/lib/kptops"
	"github.com/kptdev/kpt/pkg/lib/runneroptions"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/render/internal/memfs"
	"github.com/pkgvar/pkgvar/pkg/render/internal/program"
)

// The time that one function may take, unless Options.Timeout says otherwise.
const (
	DefaultScriptTimeout  = 30 * time.Second
	DefaultProgramTimeout = 5 * time.Minute // a container's first run also pulls its image
)

// Options say which functions may run, and for how long.
type Options struct {
	// Executables maps an image to the program that runs in its place. An image with no tag
	// stands for all of its tags.
	Executables map[string]string
	// AllowExec lets a Kptfile's exec functions run.
	AllowExec bool
	// Timeout limits each function. Zero means the defaults.
	Timeout time.Duration
}

// Renderer renders packages. It is safe for concurrent use.
type Renderer struct {
	options     Options
	executables map[image]string
	containers  *program.Containers
}

// New returns a Renderer. It looks for a container engine only once an image needs one.
func New(options Options) *Renderer {
	executables := make(map[image]string, len(options.Executables))
	for name, executable := range options.Executables {
		executables[parseImage(name)] = executable
	}
	return &Renderer{options: options, executables: executables, containers: program.NewContainers()}
}

// Render runs the pipelines of the package and its subpackages, and returns the result.
// A file that they leave equal by meaning keeps its bytes, and files is never modified.
func (r *Renderer) Render(ctx context.Context, files krm.Files) (krm.Files, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in, err := prepare(files)
	if err != nil {
		return nil, err
	}
	if !in.needsRender() {
		return files.Clone(), nil
	}
	var direct shortcut
	if r.onlyEdits(in) {
		direct = takeShortcut(in)
	}
	hidden, err := nonKRMFiles(in.adapted)
	if err != nil {
		return nil, err
	}
	fs := memfs.New(in.adapted, hidden)
	if err := runKpt(ctx, fs, &runtime{renderer: r, direct: direct.nodes}); err != nil {
		return nil, err
	}
	result, err := in.collect(fs.Files())
	if err != nil {
		return nil, err
	}
	if err := direct.addTo(result); err != nil {
		return nil, err
	}
	if err := krm.CheckLimits(result); err != nil {
		return nil, fmt.Errorf("after rendering: %w", err)
	}
	return result, nil
}

func runKpt(ctx context.Context, fs *memfs.FS, runtime *runtime) (err error) {
	defer func() {
		// kpt and the catalog's functions panic on some malformed input, and one package
		// must not end the build of a fleet.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kpt cannot render this package: %v", cause)
		}
	}()
	renderer := kptops.NewRenderer(runneroptions.RunnerOptions{
		AllowExec:      true, // the runtime decides, and names the function when it refuses
		ResolveToImage: func(_ context.Context, image string) (string, error) { return image, nil },
	})
	results, err := renderer.Render(ctx, fs, kptfn.RenderOptions{PkgPath: memfs.Root, Runtime: runtime})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case runtime.failure != nil:
		return runtime.failure
	case results != nil && (results.ExitCode != 0 || len(results.Items) < runtime.started):
		// For output that it cannot parse, kpt records a failure; for output that it rejects, nothing.
		return &functionError{Function: runtime.last, Err: fmt.Errorf("bad output: %w", plainError(err))}
	default:
		return plainError(err)
	}
}

// plainError rewrites an error of kpt as one line without the in-memory folder's name.
func plainError(err error) error {
	message := strings.Join(strings.Fields(err.Error()), " ")
	for _, noise := range []string{"fn.render: ", "pkg.render: ", "pkg.read: ", "pipeline.run: ", "pkg.readResources: ",
		"pkg.Subpackages: ", "pkg " + memfs.Root + ": ", ` at "` + memfs.Root + `"`, " " + memfs.Root + ":", memfs.Root + "/"} {
		message = strings.ReplaceAll(message, noise, "")
	}
	return errors.New(message)
}
