package porchdouble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	kptv1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	contextFile   = "package-context.yaml"
	mergeComment  = "kpt-merge: "
	localConfig   = "  annotations:\n    config.kubernetes.io/local-config: \"true\"\n"
	contextHeader = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\n" + localConfig + "data:\n"
)

// initialFiles returns what the init task makes.
func initialFiles(pkg, description string) krm.Files {
	return krm.Files{
		krm.KptfileName: fmt.Sprintf("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: %q\n%sinfo:\n  description: %q\n",
			pkg, localConfig, description),
		"README.md": "# " + pkg + "\n",
		contextFile: contextHeader + "  name: example\n",
	}
}

// clone returns what the clone task makes, before the render. It shares no code with
// clone.AsPorch, so that each checks the other.
func clone(upstream krm.Files, pkg string, lock *porch.GitLock, deployment bool) (krm.Files, error) {
	files := upstream.Clone()
	kptfile, err := lockedKptfile(files[krm.KptfileName], pkg, lock)
	if err != nil {
		return nil, fmt.Errorf("failed to apply upstream lock to package: cannot parse Kptfile: %w", err)
	}
	files[krm.KptfileName] = kptfile
	if deployment {
		if err := replaceContext(files, pkg); err != nil {
			return nil, fmt.Errorf("failed to generate deployment context: %w", err)
		}
	}
	return files, rewriteAll(files, func(documents []*yaml.RNode) ([]*yaml.RNode, error) {
		for _, document := range documents {
			if err := identify(document); err != nil {
				return nil, err
			}
		}
		return documents, nil
	})
}

// lockedKptfile goes through kpt's type, which drops the comments.
func lockedKptfile(text, pkg string, lock *porch.GitLock) (string, error) {
	kptfile, err := decodeKptfile(text)
	if err != nil {
		return "", err
	}
	repo := strings.TrimSuffix(lock.Repo, ".git") + ".git"
	kptfile.Name = pkg
	kptfile.Upstream = &kptv1.Upstream{Type: kptv1.GitOrigin, Git: &kptv1.Git{Repo: repo, Directory: lock.Directory, Ref: lock.Ref}}
	kptfile.UpstreamLock = &kptv1.UpstreamLock{
		Type: kptv1.GitOrigin,
		Git:  &kptv1.GitLock{Repo: repo, Directory: lock.Directory, Ref: lock.Ref, Commit: lock.Commit},
	}
	locked, err := yaml.Marshal(kptfile)
	return string(locked), err
}

// replaceContext drops every package context and generates one that has only the name and path.
func replaceContext(files krm.Files, pkg string) error {
	err := rewriteAll(files, func(documents []*yaml.RNode) ([]*yaml.RNode, error) {
		return slices.DeleteFunc(documents, func(document *yaml.RNode) bool {
			return document.GetKind() == "ConfigMap" && document.GetName() == "kptfile.kpt.dev"
		}), nil
	})
	if err != nil {
		return err
	}
	value, err := yaml.Marshal(pkg)
	if others, ok := files[contextFile]; ok {
		files[contextFile] = others + "---\n"
	}
	files[contextFile] += fmt.Sprintf("%s  name: %s  package-path: %s", contextHeader, value, value)
	return err
}

func rewriteAll(files krm.Files, filter func([]*yaml.RNode) ([]*yaml.RNode, error)) error {
	for _, name := range files.Paths() {
		if !isYAML(name) {
			continue
		}
		if err := rewrite(files, name, filter); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// identify gives a resource its upstream identity. An identity from an earlier clone stays.
func identify(resource *yaml.RNode) error {
	if resource.YNode().Kind != yaml.MappingNode || resource.GetName() == "" {
		return nil
	}
	key := resource.Field(yaml.MetadataField).Key.YNode()
	if !strings.Contains(key.LineComment, mergeComment) {
		key.LineComment = mergeComment + resource.GetNamespace() + "/" + resource.GetName()
	}
	_, identity, _ := strings.Cut(key.LineComment, mergeComment)
	namespace, name, _ := strings.Cut(identity, "/")
	group, _ := resid.ParseGroupVersion(resource.GetApiVersion())
	identifier := strings.Join([]string{group, resource.GetKind(), cmp.Or(namespace, "default"), name}, "|")
	return resource.PipeE(yaml.SetAnnotation("internal.kpt.dev/upstream-identifier", identifier))
}
