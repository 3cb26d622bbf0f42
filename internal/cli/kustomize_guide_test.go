package cli

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// filesIn returns the documents of a code block by the names in their first lines, and counts their other lines.
func filesIn(block string) (files krm.Files, lines int) {
	files = krm.Files{}
	for document := range strings.SplitSeq(block, "---\n") {
		name, text, _ := strings.Cut(strings.TrimPrefix(document, "# "), "\n")
		files[name], lines = text, lines+strings.Count(text, "\n")
	}
	return files, lines
}

func TestTheKustomizeGuideGivesWhatKustomizeGives(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/kustomize.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, blocks, 3)
	overlays, theirLines := filesIn(blocks[0][1])
	fleet, ourLines := filesIn(blocks[1][1])
	assert.LessOrEqual(t, ourLines, theirLines)

	dir, bin := t.TempDir(), t.TempDir()
	maps.Copy(overlays, fleet)
	overlays["base/kustomization.yaml"] = "resources: [deployment.yaml, service.yaml]\n"
	overlays["base/deployment.yaml"] = strings.Replace(testfiles.Read(t, "../../examples/repos/catalog/web")["deployment.yaml"], "  namespace: web\n", "", 1)
	overlays["base/service.yaml"] = "apiVersion: v1\nkind: Service\nmetadata:\n  name: front\nspec:\n  ports:\n  - port: 80\n"
	testfiles.Write(t, dir, overlays)

	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "pkgvar")))
	steps := exec.CommandContext(t.Context(), "sh", "-ec", blocks[2][1])
	steps.Dir, steps.Env = dir, append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := steps.CombinedOutput()
	require.NoError(t, err, "%s", output)

	for _, site := range []string{"berlin", "paris", "rome"} {
		theirs, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(dir, site))
		require.NoError(t, err)
		built, err := krm.Resources(testfiles.Read(t, filepath.Join(dir, "repos", site, "web")))
		require.NoError(t, err)
		var ours []*yaml.RNode
		for _, resource := range built {
			if !slices.Contains([]string{krm.KptfileName, kpt.ContextFile}, resource.Path) {
				node := yamlnode.Copy(resource.Node.YNode())
				yamlnode.Put(node, nil, "metadata", "annotations", kpt.UpstreamIdentifier)
				ours = append(ours, yaml.NewRNode(node))
			}
		}
		assert.ElementsMatch(t, asJSON(t, theirs.ToRNodeSlice()), asJSON(t, ours), site)
	}
}

func asJSON(t *testing.T, resources []*yaml.RNode) (texts []string) {
	for _, resource := range resources {
		text, err := resource.MarshalJSON()
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return texts
}
