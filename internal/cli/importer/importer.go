// Package importer turns a release of manifests, a kustomization or a Helm chart into a kpt package.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// Request is one import.
type Request struct {
	// Dir is the package's folder.
	Dir string
	// Source has the values of the flags, and Flags the names of those that were given. The package has the rest.
	Source Source
	Flags  []string
	// ValuesFiles replace the values that the package has.
	ValuesFiles []string
	// Take settles conflicts. Without it they hold the import.
	Take engine.Side
	// Check writes nothing, and looks for a release past a fixed version.
	Check  bool
	Limits Limits
	Stdin  io.Reader
	// Progress is called with 0 when a download starts, and then with its size so far.
	Progress func(source string, bytes int64)
}

// Result is what an import did, or would do.
type Result struct {
	// Previous is the version that the package had, or "" for a new one.
	Previous, Version string
	// Changed is false if the package has this release already. Held is true if conflicts kept it from being written.
	Changed, Held bool
	// Newer is set if Request.Check found a later release. It is the flag that imports it, such as "--ref v1.3.0".
	Newer            string
	Conflicts, Notes []string
}

// release is what a source gave.
type release struct {
	folder.Package
	version, newer string
	notes          []string
}

// imported is a package that import made. For a new one it has no files.
type imported struct {
	stored  *folder.Package
	source  Source
	version string
	values  []string
}

// Import makes or updates the package in a folder.
func Import(ctx context.Context, request Request) (Result, error) {
	result, err := request.run(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", request.Dir, err)
	}
	return result, nil
}

func (r Request) run(ctx context.Context) (Result, error) {
	current, err := r.open()
	if err != nil {
		return Result{}, err
	}
	source, err := current.source.with(r.Source, r.Flags)
	if err != nil {
		return Result{}, err
	}
	values, err := r.values(source, current)
	if err != nil {
		return Result{}, err
	}
	source.Values = len(values)
	next, err := r.get(ctx, source, values)
	if err != nil {
		return Result{}, source.hideSecrets(fmt.Errorf("%s: %w", source, err))
	}
	if next.Files, err = asPackage(next.Files, filepath.Base(realPath(r.Dir))); err != nil {
		return Result{}, fmt.Errorf("%s at %s: %w", source, next.version, err)
	}
	if len(r.ValuesFiles) > 0 && !r.Check {
		next.notes = append(next.notes, "the values are copied to "+record.ImportDir+", which is to be committed; keep passwords out of them")
	}
	wanted, result, err := r.update(current, next, source, values)
	if err != nil || r.Check || result.Held || !result.Changed {
		return result, err
	}
	return result, folder.WriteDestination(r.Dir, current.stored, wanted)
}

var errNotImported = errors.New("pkgvar import did not make this folder, so it is left alone; import into a new one")

func (r Request) open() (imported, error) {
	stored, err := folder.ReadDestination(r.Dir, folder.Access(!r.Check))
	if errors.Is(err, folder.ErrOccupied) {
		return imported{}, errNotImported
	}
	if stored == nil {
		return imported{}, err
	}
	parsed, err := kptfile.Of(stored.Files)
	if err != nil {
		return imported{}, err
	}
	// A variant's package inherits the annotation.
	annotation := parsed.Annotations[sourceAnnotation]
	if annotation == "" || parsed.Lock != nil || parsed.Annotations[v1alpha1.RecordAnnotation] != "" {
		return imported{}, errNotImported
	}
	source, err := sourceOf(annotation, r.Dir)
	if err != nil {
		return imported{}, err
	}
	values, err := record.ImportedValues(stored.Files)
	return imported{stored, source, parsed.ImportedVersion(), values}, err
}

func (r Request) values(source Source, current imported) (values []string, err error) {
	if source.Helm != "" && len(r.ValuesFiles) == 0 {
		if kept := len(current.values); kept < source.Values {
			return nil, fmt.Errorf("%s is missing; restore it from git, or give --values", record.ValuesFile(kept))
		}
		return current.values, nil
	}
	for _, name := range r.ValuesFiles {
		text, err := r.readInput(name)
		if text = charset.Decode(text); err == nil {
			err = checkValues(name, text)
		}
		if err != nil {
			return nil, fmt.Errorf("--values: %w", err)
		}
		values = append(values, text)
	}
	return values, nil
}

func (r Request) get(ctx context.Context, source Source, values []string) (*release, error) {
	if source.From != "" && !isURL(source.From) {
		text, err := r.readInput(source.From)
		if err != nil {
			return nil, err
		}
		return fromStream(source.From, text)
	}
	scratch, err := os.MkdirTemp(realPath(os.TempDir()), "pkgvar-import-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return r.Limits.watch(ctx, scratch, func(bytes int64) { r.Progress(source.String(), bytes) }, func(ctx context.Context) (*release, error) {
		switch {
		case source.Git != "":
			return fromGit(ctx, source, scratch)
		case source.Helm != "":
			return helm{source, scratch}.release(ctx, values, r.Check)
		}
		return fromURL(ctx, source.From, scratch)
	})
}

// update returns the package with the next release in it.
func (r Request) update(current imported, next *release, source Source, values []string) (*folder.Package, Result, error) {
	result := Result{Previous: current.version, Version: next.version}
	if r.Check {
		result.Newer = next.newer
	}
	merged, stored := engine.Reimported{Files: next.Files}, cmp.Or(current.stored, &folder.Package{})
	isSameRelease := false
	if current.stored != nil {
		local := record.WithoutImport(stored.Files)
		base, err := record.ImportedRelease(stored.Files, next.Files)
		if err == nil {
			err = kptfile.EditIn(local, withoutSource...)
		}
		if err == nil {
			merged, err = engine.Reimport(base, next.Files, local, r.Take)
		}
		if err != nil {
			return nil, Result{}, err
		}
		isSameRelease = maps.Equal(base, next.Files)
	}
	// A commit that leaves the folder alone is no new release.
	if isSameRelease && source.Ref == current.source.Ref && isBranchVersion(source.Ref, next.version) {
		result.Version = current.version
	}
	files, err := record.Import{Release: next.Files, Values: values}.WriteTo(merged.Files, stored.Files)
	if err != nil {
		return nil, Result{}, err
	}
	recorded, err := source.recorded(r.Dir)
	if err == nil {
		err = setSource(files, stored.Files, recorded, result.Version)
	}
	wanted := &folder.Package{Files: files, Modes: modesOf(stored, &next.Package)}
	result.Conflicts, result.Held = merged.Conflicts, len(merged.Conflicts) > 0 && r.Take == ""
	if result.Changed = len(stored.ChangedPaths(wanted)) > 0; result.Changed && !result.Held {
		result.Notes = slices.Concat(next.notes, merged.Notes)
	}
	return wanted, result, err
}

// modesOf keeps the permissions that files have, and makes those executable that are so in the release.
func modesOf(stored, next *folder.Package) map[string]fs.FileMode {
	modes := map[string]fs.FileMode{}
	maps.Copy(modes, stored.Modes)
	for name := range next.Files {
		if next.Executable(name) && !stored.Executable(name) {
			modes[name] = next.Modes[name]
		}
	}
	return modes
}

// readInput reads a file or standard input.
func (r Request) readInput(name string) (string, error) {
	in := r.Stdin
	if name != standardInput {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	return readLimited(in)
}

func readLimited(in io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in, krm.MaxPackageBytes+1))
	if len(data) > krm.MaxPackageBytes {
		return "", fmt.Errorf("it is larger than the limit of %d MiB for a package", krm.MaxPackageBytes>>20)
	}
	return string(data), err
}
