package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// maxRounds bounds how often what was built may change what is to be built.
const maxRounds = 10

// rehearsal finds the input of a recursive build. It derives in memory until nothing changes, so that
// no package is ever written from half of its inputs, and a diff sees what a build would.
type rehearsal struct {
	*disk
	// dir is the folder of repositories, as the user wrote it.
	dir string
	// packages are by path. During a round, each job fills in only its own.
	packages map[string]*rehearsed
}

// rehearsed is a package as the last round left it, and what that depended on.
type rehearsed struct {
	recipe string
	// read has the text of each object that the variant looked for.
	read map[v1alpha1.ObjectReference]string

	pkg      *folder.Package
	deployed bool
}

// withDeployed returns the inputs together with the variants, sets and objects in the packages that they lead to.
func (d *disk) withDeployed(ctx context.Context, dir string, options Options) (*manifests.Inputs, error) {
	dry := *d
	dry.access = folder.ReadOnly
	h := &rehearsal{disk: &dry, dir: filepath.ToSlash(dir)}
	r := &runner{Options: Options{Renderer: options.Renderer, Choice: options.Choice, Strict: options.Strict, Report: func(Result, int) {}}, store: h, packagesIn: dir}
	for round := 0; ; round++ {
		variants, mistakes := expand(ctx, h, h.inputs, manifests.Folders(h.names))
		h.noteVariants(variants, mistakes)
		known := len(h.packages)
		jobs := r.plan(ctx, variants, h.inputs.Sources)
		stale := h.staleAmong(jobs)
		if len(stale) == 0 && len(h.packages) == known {
			return h.inputs, nil
		}
		if err := checkEnds(stale, round); err != nil {
			return nil, err
		}
		if r.run(ctx, stale); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		h.inputs = d.inputs.WithDeployed(h.deployedFiles(ctx, stale))
		if err := h.inputs.Unreadable.Err(); err != nil {
			return nil, err
		}
	}
}

// staleAmong returns the jobs that would now give another package than when they last ran.
func (h *rehearsal) staleAmong(jobs []*job) (stale []*job) {
	before, isStale := h.packages, map[*job]bool{}
	h.packages = map[string]*rehearsed{}
	for _, j := range jobs {
		if h.packages[j.path] != nil {
			continue // Variants that share a path fail, and one stands for them all.
		}
		last, recipe := before[j.path], h.recipeOf(j)
		if last != nil && last.recipe == recipe && !isStale[j.after] && last.wouldReadTheSame(j.sources) {
			if h.packages[j.path] = last; j.output != nil {
				j.output.provide(last.pkg)
			}
			continue
		}
		next := &rehearsed{recipe: recipe, read: map[v1alpha1.ObjectReference]string{}}
		h.packages[j.path], isStale[j], j.sources = next, true, next.recording(j.sources)
		stale = append(stale, j)
	}
	return stale
}

// recipeOf encodes all that decides a job's package, apart from the objects that it reads and the job before it.
func (h *rehearsal) recipeOf(j *job) string {
	recipe := struct {
		Variant, Failure          string
		Spec                      v1alpha1.PackageVariantSpec
		Suspended, LeftOut, Waits bool
		Upstream                  *porch.PackageRevision
		Downstream                *porch.Repository
	}{Variant: manifests.ID(j.variant), Failure: fmt.Sprint(j.err), Spec: j.variant.Spec, Suspended: j.suspended(), LeftOut: j.leftOut, Waits: j.after != nil}
	if j.upstream != nil {
		recipe.Upstream, recipe.Downstream = j.upstream.revision, h.inputs.Repository(j.variant.Namespace, j.variant.Spec.Downstream.Repo)
	}
	text, _ := json.Marshal(recipe) // its types cannot fail to encode
	return string(text)
}

func (p *rehearsed) recording(sources mutate.Sources) mutate.Sources {
	return sourcesFunc(func(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
		p.read[ref] = textOf(sources, ref)
		return sources.Get(ref)
	})
}

func (p *rehearsed) wouldReadTheSame(sources mutate.Sources) bool {
	for ref, text := range p.read {
		if textOf(sources, ref) != text {
			return false
		}
	}
	return true
}

func textOf(sources mutate.Sources, ref v1alpha1.ObjectReference) string {
	object, err := sources.Get(ref)
	if object == nil || err != nil {
		return fmt.Sprint(err)
	}
	return object.MustString()
}

func (h *rehearsal) finish(j *job, t *target, wanted *derived) (before, after *folder.Package, err error) {
	before, after, err = h.disk.finish(j, t, wanted)
	h.packages[j.path].pkg, h.packages[j.path].deployed = after, t.request.Deployment
	return before, after, err
}

// deployedFiles returns the packages of deployment repositories; a blueprint's variants are only placeholders.
// What is in a package that its variant leaves as it is still counts.
func (h *rehearsal) deployedFiles(ctx context.Context, ran []*job) map[string]krm.Files {
	for _, j := range ran {
		if p := h.packages[j.path]; p.pkg == nil && j.variant.Spec.Downstream != nil {
			if t, err := h.open(ctx, j); err == nil {
				p.pkg, p.deployed = t.current, t.request.Deployment
			}
		}
	}
	files := map[string]krm.Files{}
	for at, p := range h.packages {
		if p.pkg != nil && p.deployed {
			files[path.Join(h.dir, at)] = p.pkg.Files
		}
	}
	return files
}

// findDeclaringPackages tells each job in which packages, below reposDir, its variant or set and its target were found.
func findDeclaringPackages(jobs []*job, reposDir string) {
	owners := map[string]*job{}
	for _, j := range jobs {
		owners[placeKey(j.path)] = j
	}
	holderOf := func(file string) *job {
		inside, err := filepath.Rel(reposDir, file)
		if err != nil || file == "" {
			return nil
		}
		return enclosing(owners, filepath.ToSlash(inside))
	}
	for _, j := range jobs {
		j.holder = holderOf(j.variant.Position.File)
		for _, holder := range []*job{j.holder, holderOf(j.variant.TargetFile)} {
			if holder != nil && holder != j && !slices.Contains(j.holders, holder.path) {
				j.holders = append(j.holders, holder.path)
			}
		}
	}
}

// checkEnds refuses a package that leads to another from its own upstream, and a fleet that never stops changing.
func checkEnds(stale []*job, round int) error {
	changing := map[string]bool{}
	for _, j := range stale {
		changing[j.name()] = true
		if j.err != nil {
			continue
		}
		own, trail := j.variant.Spec.Upstream, []string{j.name()}
		for holder := j.holder; holder != nil && len(trail) <= maxRounds; holder = holder.holder {
			trail = append(trail, holder.name())
			if from := holder.variant.Spec.Upstream; from != nil && from.Repo == own.Repo && from.Package == own.Package {
				return fmt.Errorf("nothing was built, because the packages form a cycle: variant %s, and the first and the last derive from %s/%s",
					strings.Join(trail, " is in the package of "), own.Repo, own.Package)
			}
		}
	}
	if round < maxRounds {
		return nil
	}
	const shown = 10
	names := slices.Sorted(maps.Keys(changing))
	return fmt.Errorf("nothing was built, because the packages still change after the limit of %d rounds; "+
		"these variants are in a cycle with the objects that they select or inject, or nested too deeply: %s", maxRounds, strings.Join(names[:min(len(names), shown)], ", "))
}
