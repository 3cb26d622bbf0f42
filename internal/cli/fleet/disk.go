package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Build derives every variant's package in a folder of repositories. With folder.ReadOnly it
// only reports what it would do. One variant's failure is a Result, and spares the others.
func Build(ctx context.Context, inputs *manifests.Inputs, dir string, access folder.Access, options Options) error {
	if err := checkInputs(inputs); err != nil {
		return err
	}
	folders, err := openDisk(inputs, dir, access)
	if err != nil {
		return err
	}
	defer folders.repos.Close()
	r := &runner{Options: options, store: folders}
	if options.Recursive {
		if inputs, err = folders.withDeployed(ctx, dir, options); err != nil {
			return err
		}
		folders.inputs, r.packagesIn = inputs, dir
	}
	variants, mistakes := expand(ctx, folders, inputs, manifests.Folders(folders.names))
	folders.noteVariants(variants, mistakes)
	if err := folders.checkChoice(options, variants, mistakes); err != nil {
		return err
	}
	// A package that stays where it was keeps its edits there.
	if options.Prune {
		if err := folders.findMoves(ctx, variants); err != nil {
			return err
		}
	}
	jobs := r.runAll(ctx, variants, mistakes, inputs.Sources)
	r.notify(folders.siteNotices(jobs)...)
	if options.Prune && ctx.Err() == nil {
		if err := folders.prune(ctx, r, jobs, mistakes); err != nil {
			return err
		}
	}
	return cmp.Or(folders.removeUnusedBases(jobs, options.Prune && !options.Choice.narrows()), ctx.Err())
}

// disk is the store of a folder of repositories.
type disk struct {
	dir    string
	repos  *folder.Repos
	names  []string
	inputs *manifests.Inputs
	access folder.Access
	// inInput has the ID of every variant. It is nil if mistakes leave open which there are.
	inInput map[string]bool
	// formerPaths has, by ID, the packages that a variant with none at its spec.downstream has built.
	formerPaths map[string][]string
	// pruned has the repositories from which a package was removed.
	pruned []string
}

func openDisk(inputs *manifests.Inputs, dir string, access folder.Access) (*disk, error) {
	repos, err := folder.Open(dir, access)
	if err != nil {
		return nil, err
	}
	names, err := repos.Names()
	if err != nil {
		repos.Close()
		return nil, err
	}
	for _, object := range inputs.Repositories() {
		if object.Spec.Git != nil {
			repos.NoteAddress(object.Name, object.Spec.Git.Repo)
		}
	}
	return &disk{dir: dir, repos: repos, names: names, inputs: inputs, access: access}, nil
}

func (d *disk) repository(namespace, name string) (*folder.Repository, error) {
	return d.repos.Repository(name, d.inputs.Repository(namespace, name))
}

func (d *disk) locate(_ context.Context, at packageRef) (string, error) {
	repo, err := d.repository(at.Namespace, at.Repo)
	if err != nil {
		return "", err
	}
	return repo.Path(at.Package)
}

func (d *disk) open(_ context.Context, j *job) (*target, error) {
	repo, err := d.repository(j.variant.Namespace, j.variant.Spec.Downstream.Repo)
	if err != nil {
		return nil, err
	}
	if repo.Folder != repo.Name && !repo.IsCheckedOut() {
		return nil, fmt.Errorf("the Repository %s is on the branch %s, which its clone %s has not checked out; switch to it, or clone the repository as %[1]s",
			repo.Name, repo.Branch, repo.Folder)
	}
	t := &target{request: engine.Request{Variant: j.variant.PackageVariant, Deployment: repo.Deployment, InFolder: true}}
	if t.current, err = d.repos.Read(j.path); err != nil {
		return nil, err
	}
	if t.current == nil {
		return t, d.openMoved(j, t)
	}
	if t.built, err = readBuilt(t.current.Files[krm.KptfileName], j.path); err != nil {
		return nil, err
	}
	if err := d.claim(j, t); err != nil {
		return nil, err
	}
	return t, d.recall(j, t)
}

func (d *disk) finish(j *job, t *target, wanted *derived) (before, after *folder.Package, err error) {
	after = &folder.Package{Files: wanted.Files, Modes: wanted.modes}
	archives := map[string]*folder.Package{}
	if wanted.Record != nil {
		archives = d.archive(j, t, wanted)
		if after.Files, err = wanted.Record.WriteTo(wanted.Files); err == nil {
			err = after.Check()
		}
		if err != nil {
			return nil, nil, err
		}
	}
	digest := wanted.from.lock.Commit
	isUnchanged := t.current != nil && len(t.current.ChangedPaths(after)) == 0
	needsBase := folder.IsDigest(digest) && strings.Contains(after.Files[krm.KptfileName], digest) && !d.gitHasBase(j, wanted.from.lock, isUnchanged)
	if err = d.repos.CheckVisible(j.path, t.current, after, wanted.from.Package); err == nil && needsBase {
		err = d.repos.CheckKeepsBases(j.path)
	}
	if err != nil {
		return nil, nil, err
	}
	switch {
	case isUnchanged:
		wanted.action = Unchanged
	case wanted.action == Unchanged:
		wanted.action, wanted.notes = Updated, append(wanted.notes, "only the record in the Kptfile changes")
	}
	j.noteDeployment(t, wanted)
	if d.access == folder.ReadOnly {
		return t.current, after, nil
	}
	// The archives first, so that no package ever names one that is not there.
	if needsBase {
		err = d.repos.ShareBase(j.folder(), digest, wanted.from.Package)
	}
	for digest, pkg := range archives {
		err = cmp.Or(err, d.repos.KeepBase(j.folder(), digest, pkg))
	}
	j.dropsArchives = wanted.action == Upgraded || wanted.action == Updated && t.built != nil && t.built.Format2.Source+t.built.Previous != ""
	if err == nil && wanted.action != Unchanged {
		err = d.repos.Write(j.path, t.current, after)
	}
	return t.current, after, err
}

// removeUnusedBases tidies the repositories in which a package may have left a base behind.
func (d *disk) removeUnusedBases(jobs []*job, all bool) error {
	if d.access == folder.ReadOnly {
		return nil
	}
	upgraded := map[string]bool{}
	for _, j := range jobs {
		if j.dropsArchives {
			upgraded[j.folder()] = true
		}
	}
	for _, name := range d.names {
		if all || upgraded[name] || slices.Contains(d.pruned, name) {
			if err := d.repos.RemoveUnusedBases(name); err != nil && !errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("remove the unused bases of %s: %w", name, err)
			}
		}
	}
	if all || len(upgraded)+len(d.pruned) > 0 {
		if err := d.repos.RemoveUnusedSharedBases(); err != nil && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("remove the unused bases: %w", err)
		}
	}
	return nil
}
