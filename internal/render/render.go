// Package render runs a package's Kptfile pipeline in memory, by the rules of `kpt fn render`.
//
// It reads each resource once, hands the nodes from function to function, and splices what they
// changed into the original text. kpt's own renderer prints and parses every resource for each
// function, which changes values that no function touched. The tests compare the two.
package render

import (
	"context"
	"fmt"
	"time"

	"github.com/pkgvar/pkgvar/internal/render/internal/builtin"
	"github.com/pkgvar/pkgvar/internal/render/internal/program"
	"github.com/pkgvar/pkgvar/pkg/krm"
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
	// BuiltIns maps an image, as Executables does, to the built-in one that runs in its place.
	// A built-in image with no tag takes the tag that the Kptfile asks for.
	BuiltIns map[string]string
	// AllowExec lets a Kptfile's exec functions run.
	AllowExec bool
	// Timeout limits each function. Zero means the defaults.
	Timeout time.Duration
}

// Renderer renders packages. It is safe for concurrent use.
type Renderer struct {
	options     Options
	substitutes map[image]substitute
	builtIns    builtin.Catalog
	containers  *program.Containers
	conditions  conditions
}

// New returns a Renderer. It looks for a container engine only once an image needs one.
func New(options Options) *Renderer {
	substitutes := map[image]substitute{}
	for name, builtIn := range options.BuiltIns {
		substitutes[parseImage(name)] = substitute{builtIn: parseImage(builtIn)}
	}
	for name, executable := range options.Executables {
		substitutes[parseImage(name)] = substitute{executable: executable}
	}
	return &Renderer{options: options, substitutes: substitutes, containers: program.NewContainers()}
}

// Render runs the pipelines of the package and its subpackages, and returns the result.
// A value that no function changed keeps its bytes, and files is never modified.
func (r *Renderer) Render(ctx context.Context, files krm.Files) (krm.Files, error) {
	rendered, _, err := r.RenderWithWarnings(ctx, files)
	return rendered, err
}

// RenderWithWarnings is Render, and also returns the warnings of functions that succeeded, in order.
func (r *Renderer) RenderWithWarnings(ctx context.Context, files krm.Files) (krm.Files, []string, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	in, err := readKptfiles(files)
	if err != nil {
		return nil, nil, err
	}
	if !in.needsRender() {
		return files.Clone(), nil, nil
	}
	if err := in.readResources(); err != nil {
		return nil, nil, err
	}
	run := &run{renderer: r, input: in}
	items, err := run.all(ctx)
	if err != nil {
		return nil, nil, err
	}
	rendered, err := in.write(items)
	if err != nil {
		return nil, nil, err
	}
	if err := krm.CheckLimits(rendered); err != nil {
		return nil, nil, fmt.Errorf("after rendering: %w", err)
	}
	return rendered, run.warnings, nil
}
