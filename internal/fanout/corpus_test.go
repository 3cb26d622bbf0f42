package fanout_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// TestCorpus expands every published set for a target that its selector matches.
// The only refusal it allows is of a set that has no targets.
func TestCorpus(t *testing.T) {
	root := os.Getenv("CORPUS_DIR")
	if root == "" {
		t.Skip("CORPUS_DIR is not set")
	}
	var accepted, refused int
	for path, nodes := range corpusSets(t, root) {
		for _, node := range nodes {
			set := &v1alpha2.PackageVariantSet{}
			if node.Field("spec").Value.Field("targets") == nil {
				require.NoError(t, yaml.Unmarshal([]byte(node.MustString()), set), path)
				require.ErrorContains(t, fanout.Validate(set).ToAggregate(), "spec.targets: Required", path)
				refused++
				continue
			}
			require.NoError(t, yaml.UnmarshalStrict([]byte(node.MustString()), set), path)
			variants, err := fanout.Variants(set, fanout.Inputs{Upstream: upstreamV1, List: matching(set), AssumeRepositories: true})
			if assert.NoError(t, err, path) && assert.NotEmpty(t, variants, path) {
				accepted++
			}
		}
	}
	require.NotZero(t, accepted)
	t.Logf("%d sets accepted, %d refused for having no spec.targets", accepted, refused)
}

func corpusSets(t *testing.T, root string) map[string][]*kyaml.RNode {
	sets := map[string][]*kyaml.RNode{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(text), "kind: "+v1alpha2.Kind) {
			return err
		}
		nodes, err := kio.FromBytes(text)
		sets[path] = slices.DeleteFunc(nodes, func(node *kyaml.RNode) bool {
			return node.GetKind() != v1alpha2.Kind || node.GetApiVersion() != v1alpha2.GroupVersion.String()
		})
		return err
	}))
	return sets
}

// matching makes up an object for each selector of a set, with the labels that the corpus' expressions read.
func matching(set *v1alpha2.PackageVariantSet) fanout.Lister {
	return func(schema.GroupVersionKind) (objects []metav1.PartialObjectMetadata, _ error) {
		for i, target := range set.Spec.Targets {
			selector := target.RepositorySelector
			if target.ObjectSelector != nil {
				selector = &target.ObjectSelector.LabelSelector
			}
			if selector == nil {
				continue
			}
			made := object("", "", strings.Repeat("x", i+1)+" org=hr,role=dev")
			for key, value := range selector.MatchLabels {
				made.Labels[key] = value
			}
			for _, requirement := range selector.MatchExpressions {
				if requirement.Operator == metav1.LabelSelectorOpIn {
					made.Labels[requirement.Key] = requirement.Values[0]
				}
			}
			objects = append(objects, made)
		}
		return objects, nil
	}
}
