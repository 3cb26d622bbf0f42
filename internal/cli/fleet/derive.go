package fleet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// target is a variant's package as a store has it.
type target struct {
	// current is nil when there is no package yet.
	current *folder.Package
	// request has what the store knows of the package.
	request engine.Request
	// built is nil unless a build made the package.
	built *built
	// previous is the package as it was before a change that is not settled, or nil.
	previous *folder.Package
	// moved is the package at the variant's former spec.downstream, or nil.
	moved *folder.Package
	// formerSet is the set that built the package, if another now takes it over.
	formerSet string
}

// derived is what a variant wants its package to be.
type derived struct {
	*engine.Result
	modes  map[string]fs.FileMode
	from   version
	action Action
	notes  []string
	// warnings are those of the functions that rendered it.
	warnings []string
	// gateNotes name the readiness gates that are not met, apart from the one that the conflicts explain.
	gateNotes []string
}

// request completes what the store knows of a package with the job's side.
func (r *runner) request(ctx context.Context, j *job, t *target) (engine.Request, *upstreams, error) {
	from, err := j.upstream.load()
	request, found := t.request, &upstreams{ctx: ctx, store: r.store, job: j, wanted: from}
	request.Sources, request.Upstreams, request.Clones, request.FollowsFiles = j.sources, found, &j.upstream.clones, j.follows != ""
	if err == nil {
		r.store.chooseLock(t, found)
	}
	if request.InFolder {
		request.Owner = j.owner()
	}
	if r.Renderer != nil {
		request.Renderer = &renderer{ctx: ctx, Renderer: r.Renderer}
	}
	return request, found, err
}

// derive asks the engine, and writes nothing.
func (r *runner) derive(ctx context.Context, j *job, t *target) (*derived, error) {
	request, found, err := r.request(ctx, j, t)
	if err != nil {
		return nil, err
	}
	result, err := engine.Build(request)
	if err != nil {
		return nil, err
	}
	d := &derived{Result: result, from: found.wanted, notes: slices.Clone(result.Notes)}
	if local, ok := request.Renderer.(*renderer); ok {
		d.warnings = local.warningsOf(result.Source)
	}
	switch result.Action {
	case engine.Create:
		if d.action, d.modes = Created, d.from.Modes; t.moved != nil {
			d.modes = mergeModes(func() *folder.Package { return found.baseOf(t.moved) }, d.from.Package, t.moved)
			d.notes = append(d.notes, "has the edits of "+j.formerPath)
		}
	case engine.Upgrade:
		d.action, d.modes = Upgraded, mergeModes(func() *folder.Package { return found.baseOf(t.current) }, d.from.Package, t.current)
	case engine.Revert:
		d.action, d.modes = Upgraded, cmp.Or(t.previous, t.current).Modes
	case engine.Update:
		d.action, d.modes = Updated, t.current.Modes
	case engine.Stay:
		d.action, d.modes = Unchanged, t.current.Modes
	}
	if t.formerSet != "" {
		d.notes = append(d.notes, "moved here from the set "+t.formerSet)
	}
	if j.upstream.behind != "" {
		d.notes = append(d.notes, j.upstream.behind)
	}
	if result.Mismatch != "" {
		d.notes = append(d.notes, "not upgraded: "+engine.MismatchMessage(result.Mismatch))
	}
	for _, change := range result.Undone {
		d.notes = append(d.notes, "the package's pipeline reverts this: "+change)
	}
	return d, d.noteGates()
}

// noteGates names the readiness gates that would keep the package from being published.
func (d *derived) noteGates() error {
	if !strings.Contains(d.Files[krm.KptfileName], "readinessGates") {
		return nil
	}
	parsed, err := kptfile.Of(d.Files)
	if err != nil {
		return err
	}
	for _, gate := range parsed.UnmetGates() {
		if gate != v1alpha1.MergeConflictGate || len(d.Conflicts) == 0 {
			d.gateNotes = append(d.gateNotes, "readiness gate not met: "+gate)
		}
	}
	return nil
}

// mergeModes keeps local permissions, unless upstream changed whether a file is executable.
// The base is read only to tell that, and without one upstream's word holds.
func mergeModes(readBase func() *folder.Package, upstream, local *folder.Package) map[string]fs.FileMode {
	modes, readBase := map[string]fs.FileMode{}, sync.OnceValue(readBase)
	maps.Copy(modes, local.Modes)
	changedUpstream := func(path string) bool {
		base := readBase()
		if base == nil {
			return true
		}
		_, inBase := base.Files[path]
		return inBase && base.Executable(path) != upstream.Executable(path)
	}
	for path, mode := range upstream.Modes {
		if _, isLocal := local.Files[path]; !isLocal || (local.Executable(path) != upstream.Executable(path) && changedUpstream(path)) {
			modes[path] = mode
		}
	}
	return modes
}

// renderer is the local renderer as the engine wants one.
type renderer struct {
	ctx context.Context // the engine is pure, and takes none
	*render.Renderer
	warned []warnedRender
}

// warnedRender is a render in which functions warned.
type warnedRender struct {
	files    krm.Files
	warnings []string
}

// warningsOf returns the warnings of one render. The engine also renders a package's past, whose warnings are stale.
func (r *renderer) warningsOf(files krm.Files) []string {
	for _, warned := range r.warned {
		if maps.Equal(warned.files, files) {
			return warned.warnings
		}
	}
	return nil
}

func (r *renderer) Render(files krm.Files) (krm.Files, error) {
	rendered, warnings, err := r.RenderWithWarnings(r.ctx, files)
	if len(warnings) > 0 {
		r.warned = append(r.warned, warnedRender{files.Clone(), warnings})
	}
	if err != nil && !errors.Is(err, r.ctx.Err()) {
		err = engine.PipelineError(err)
	}
	return rendered, err
}
