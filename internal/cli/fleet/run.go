// Package fleet derives the packages of many variants at once, with the controller's own engine.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

var errNoVariants = errors.New("the input holds no PackageVariant or PackageVariantSet")

// Options say how to run.
type Options struct {
	// Renderer runs the pipelines. With nil they are not run.
	Renderer *render.Renderer
	// Diff fills Result.Diff.
	Diff bool
	// Prune removes the packages that an earlier build made and that nothing wants any more.
	Prune bool
	// ConfirmedDeletions are the tokens of the lists that Prune removes although it would hold them.
	ConfirmedDeletions []string
	// Recursive also builds the variants and sets inside built packages, and lets variants and sets use the objects in them.
	Recursive bool
	// Choice is the variants to run.
	Choice Choice
	// Strict holds each package that needs a person, and gives maxDeletions the controller's default.
	Strict bool
	// Notify, if set, gets what there is to say about the run as a whole.
	Notify func(notice string)
	// Report gets each result, one at a time and in the same order on every run,
	// with the number of results that are expected in all.
	Report func(result Result, total int)

	// edits has each package compared with its clean package, instead of derived.
	edits bool
	// patches has those edits turned into patches too.
	patches bool
	// resolving has each package's conflicts reported, and those settled that decisions name.
	resolving bool
	decisions Decisions
}

// catalog is where upstream packages are found.
type catalog interface {
	// locate returns the path that identifies a package.
	locate(ctx context.Context, at packageRef) (string, error)
	// revisions lists what a variant can derive from. A revision with no commit is files on disk.
	// Even with an error it returns those that it could list.
	revisions(ctx context.Context, at packageRef) ([]porch.PackageRevision, error)
	read(ctx context.Context, at packageRef, revision *porch.PackageRevision) (*folder.Package, error)
	// withHeadAsWritten returns the revisions of a package that a job writes, whichever branch that lands on.
	withHeadAsWritten(at packageRef, revisions []porch.PackageRevision) []porch.PackageRevision
}

// store is where the packages are: in folders, or in a Porch.
type store interface {
	catalog
	// readBase returns the upstream that the job's package is locked to.
	readBase(ctx context.Context, j *job, lock kptfile.Lock) (*folder.Package, error)
	// revisionsAt lists the package that a lock points into.
	revisionsAt(ctx context.Context, j *job, lock kptfile.Lock) ([]porch.PackageRevision, error)
	// chooseLock may give the wanted upstream another lock with the same files.
	chooseLock(t *target, u *upstreams)
	// open returns the job's package as it is, or an error if the variant may not change it.
	open(ctx context.Context, j *job) (*target, error)
	// finish writes the derived package if the store is written, and returns the package before and after.
	finish(j *job, t *target, d *derived) (before, after *folder.Package, err error)
	// resolve reports the open conflicts of a package, settles those that are decided, and returns the package as it then is.
	resolve(ctx context.Context, r *runner, j *job, t *target, result *Result) (*folder.Package, error)
}

// packageRef names a package as a variant does.
type packageRef = porchclient.PackageKey

type runner struct {
	Options
	store store
	total int
	// packagesIn is the folder of repositories, if variants are looked for in its packages.
	packagesIn string
}

func (r *runner) notify(notices ...string) {
	for _, notice := range notices {
		if r.Notify != nil {
			r.Notify(notice)
		}
	}
}

// plan returns a job for each variant, in an order in which they can run.
func (r *runner) plan(ctx context.Context, variants []*manifests.Variant, sources sourcesIn) []*job {
	jobs := newJobs(ctx, r.store, variants, sources)
	if r.packagesIn != "" {
		findDeclaringPackages(jobs, r.packagesIn)
	}
	r.Choice.leaveOut(jobs)
	return orderJobs(ctx, r.store, jobs)
}

// checkInputs refuses input that could be missing anything, such as an object to inject.
func checkInputs(inputs *manifests.Inputs) error {
	if len(inputs.Unreadable) == 0 && len(inputs.Variants)+len(inputs.Sets) == 0 {
		return errNoVariants
	}
	return inputs.Unreadable.Err()
}

// expand returns every variant, and the mistakes that kept sets from producing more.
func expand(ctx context.Context, from catalog, inputs *manifests.Inputs, around manifests.Surroundings) ([]*manifests.Variant, manifests.Mistakes) {
	around.Upstream = func(set *manifests.Set) *porch.PackageRevision { return upstreamOf(ctx, from, set) }
	return inputs.Expand(around)
}

// runAll reports the sets' mistakes, then runs a job for each variant.
func (r *runner) runAll(ctx context.Context, variants []*manifests.Variant, mistakes manifests.Mistakes, sources sourcesIn) []*job {
	mistakes = mistakes.Sorted()
	if r.edits {
		variants = resumed(variants)
	}
	jobs := r.plan(ctx, variants, sources)
	r.notify(r.Choice.notices(jobs)...)
	r.total = len(mistakes)
	for _, j := range jobs {
		if !j.leftOut {
			r.total++
		}
	}
	for _, mistake := range mistakes {
		r.Report(Result{Target: fmt.Sprint(mistake.Position), Action: Failed, Error: mistake.Problem()}, r.total)
	}
	r.run(ctx, jobs)
	return jobs
}

// run works on every core. A job comes after the one whose output it needs, so waiting for that
// output cannot deadlock. After a cancellation it starts no more jobs and reports those that ended.
func (r *runner) run(ctx context.Context, jobs []*job) {
	// Each result waits in a channel of its own, so that a slow job holds up only the reports after it, and no worker.
	results, queue := make([]chan Result, len(jobs)), make(chan int, len(jobs))
	for i := range results {
		results[i] = make(chan Result, 1)
		queue <- i
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range queue {
				if ctx.Err() == nil {
					results[i] <- r.runJob(ctx, jobs[i])
				}
				close(results[i])
			}
		}()
	}
	for i, j := range jobs {
		if result, ran := <-results[i]; ran && !j.leftOut && (result.Action != Failed || ctx.Err() == nil) {
			r.Report(result, r.total)
		}
	}
}

func (r *runner) runJob(ctx context.Context, j *job) Result {
	result := Result{Target: j.path, Variant: manifests.ID(j.variant)}
	after, err := r.build(ctx, j, &result)
	if err != nil {
		result = result.failed(err)
	}
	j.action = result.Action
	if j.output != nil {
		j.output.provide(after)
	}
	// Let go, so that an upstream is in memory only until its last variant is done.
	j.upstream, j.output = nil, nil
	return result
}

func (r *runner) build(ctx context.Context, j *job, result *Result) (*folder.Package, error) {
	switch {
	case j.leftOut:
		return r.outputAsItStands(ctx, j)
	case j.err != nil:
		return nil, j.err
	case j.suspended():
		result.Action = Suspended
		return r.outputAsItStands(ctx, j)
	}
	result.Upstream = j.upstream.name
	t, err := r.store.open(ctx, j)
	if err != nil {
		return nil, err
	}
	release, err := takeMemory(ctx, j, t)
	if err != nil {
		return nil, err
	}
	defer release()
	if r.resolving {
		return r.store.resolve(ctx, r, j, t, result)
	}
	if r.edits {
		return t.current, r.findEdits(ctx, j, t, result)
	}
	d, err := r.derive(ctx, j, t)
	switch {
	case j.waitsForHeld(err):
		return hold(j, t.current, result, nil, []string{"its upstream " + j.after.path + " is held"}), nil
	case err != nil:
		return nil, err
	case r.Strict && d.needsPerson():
		return hold(j, t.current, result, d.Conflicts, d.holdNotes()), nil
	}
	before, after, err := r.store.finish(j, t, d)
	if err != nil {
		return nil, err
	}
	result.Action, result.Conflicts, result.Notes, result.Warnings = d.action, d.Conflicts, slices.Concat(d.notes, d.gateNotes), d.warnings
	result.ImportedVersion = d.from.imported
	if r.Diff {
		result.Diff = compare(before, after)
	}
	return after, nil
}

// outputAsItStands gives the jobs that derive from a package which is not built now what it has.
func (r *runner) outputAsItStands(ctx context.Context, j *job) (*folder.Package, error) {
	if j.output == nil {
		return nil, nil
	}
	t, err := r.store.open(ctx, j)
	if err != nil {
		return nil, err
	}
	return t.current, nil
}
