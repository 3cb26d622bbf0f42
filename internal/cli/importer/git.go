package importer

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const tagRefs = "refs/tags/"

var commitName = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

func fromGit(ctx context.Context, source Source, scratch string) (*release, error) {
	dir := path.Clean("./" + filepath.ToSlash(source.Path))
	if !fs.ValidPath(dir) {
		return nil, fmt.Errorf("--path %s leads out of the repository", source.Path)
	}
	if local := source.localPath(); local != nil {
		*local = realPath(*local)
	}
	remote, err := git.Client{}.Remote(ctx, scratch, source.Git)
	if err != nil {
		return nil, err
	}
	ref, err := findRef(remote.Refs, source.Ref)
	if err != nil {
		return nil, err
	}
	commit, err := remote.Fetch(ctx, ref)
	if err != nil {
		return nil, err
	}
	got := &release{version: fmt.Sprintf("%s@%.12s", source.Ref, commit)}
	if tag, isTag := strings.CutPrefix(ref, tagRefs); isTag {
		got.version = tag
		if newer := newerTag(tagsOf(remote.Refs), tag); newer != "" && !isRange(source.Ref) {
			got.newer = "--ref " + newer
		}
	} else if remote.Refs[ref] == "" {
		got.version = fmt.Sprintf("%.12s", commit)
	}
	if source.Kustomize {
		if err = remote.CheckOut(ctx, commit); err == nil {
			got.Files, err = kustomize(ctx, scratch, dir)
		}
	} else {
		err = got.readTree(scratch, commit, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("at %s: %w", got.version, err)
	}
	return got, nil
}

func isBranchVersion(ref, version string) bool { return strings.HasPrefix(version, ref+"@") }

// findRef returns the full name of what --ref means, or a commit as it was given.
func findRef(refs map[string]string, ref string) (string, error) {
	for _, name := range []string{ref, tagRefs + ref, "refs/heads/" + ref} {
		if refs[name] != "" {
			return name, nil
		}
	}
	switch {
	case commitName.MatchString(ref):
		return ref, nil
	case !isRange(ref):
		return "", fmt.Errorf("the repository has no tag or branch %q", ref)
	}
	if tag := highestTag(tagsOf(refs), ref); tag != "" {
		return tagRefs + tag, nil
	}
	return "", fmt.Errorf("the repository has no tag in the range %q", ref)
}

func tagsOf(refs map[string]string) (tags []string) {
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if tag, isTag := strings.CutPrefix(name, tagRefs); isTag {
			tags = append(tags, tag)
		}
	}
	return tags
}

func (r *release) readTree(top, commit, dir string) error {
	var reader git.Reader
	defer reader.Close()
	tree, err := folder.ReadTree(reader.Checkout(top), commit, dir)
	if err == nil {
		r.Package = *tree
	}
	return err
}

// kustomize builds a folder of a checkout, with no plugins.
// The library cannot be interrupted, so after a timeout it goes on in the background.
func kustomize(ctx context.Context, top, dir string) (krm.Files, error) {
	type built struct {
		text []byte
		err  error
	}
	done := make(chan built, 1)
	go func() {
		resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(top, dir))
		if err != nil {
			done <- built{err: err}
			return
		}
		text, err := resources.AsYaml()
		done <- built{text, err}
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-done:
		if result.err != nil {
			return nil, fmt.Errorf("kustomize: %s", strings.ReplaceAll(result.err.Error(), top, "."))
		}
		resources, err := split(string(result.text))
		if err != nil {
			return nil, err
		}
		return asFiles(resources)
	}
}
