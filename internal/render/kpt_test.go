package render_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	kptfilev1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	kptfn "github.com/kptdev/kpt/pkg/fn"
	"github.com/kptdev/kpt/pkg/lib/kptops"
	"github.com/kptdev/kpt/pkg/lib/runneroptions"
	"github.com/kptdev/krm-functions-catalog/functions/go/apply-replacements/replacements"
	setnamespace "github.com/kptdev/krm-functions-catalog/functions/go/set-namespace/transformer"
	"github.com/kptdev/krm-functions-catalog/functions/go/starlark/starlark"
	"github.com/kptdev/krm-functions-sdk/go/fn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

var errNoModule = errors.New("the catalog has no module for this image")

// modules runs the catalog's own code for kpt, as Porch does.
type modules struct{ missing bool }

func (m *modules) GetRunner(_ context.Context, declared *kptfilev1.Function) (kptfn.FunctionRunner, error) {
	process, found := map[string]module{
		"set-namespace:v0.4.1": setnamespace.Run, "apply-replacements:v0.1.1": replacements.ApplyReplacements,
		"starlark:v0.4.3": starlark.Process, "starlark:v0.5.0": starlark.Process,
	}[path.Base(declared.Image)]
	if m.missing = m.missing || !found; !found {
		return nil, errNoModule
	}
	return process, nil
}

type module fn.ResourceListProcessorFunc

func (m module) Run(in io.Reader, out io.Writer) error {
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	// The SDK's own entry points sort the items, which would hide their order.
	list, err := fn.ParseResourceList(data)
	if err != nil {
		return err
	}
	if ok, err := m(list); !ok || err != nil {
		return errors.Join(err, list.Results)
	}
	fmt.Fprintln(out, "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:")
	for _, item := range list.Items {
		fmt.Fprintf(out, "-\n  %s\n", strings.ReplaceAll(strings.TrimSuffix(item.String(), "\n"), "\n", "\n  "))
	}
	return nil
}

// throughKpt renders on kpt's renderer.
func throughKpt(t *testing.T, files krm.Files) (krm.Files, error) {
	t.Helper()
	klog.SetLogger(logr.Discard())
	dir, runtime := testfiles.Dir(t, files), &modules{}
	renderer := kptops.NewRenderer(runneroptions.RunnerOptions{ResolveToImage: func(_ context.Context, image string) (string, error) { return image, nil }})
	_, err := renderer.Render(t.Context(), filesys.MakeFsOnDisk(), kptfn.RenderOptions{PkgPath: dir, Runtime: runtime})
	if runtime.missing {
		err = errNoModule
	}
	return testfiles.Read(t, dir), err
}

func assertSameMeaning(t *testing.T, want, got krm.Files) {
	t.Helper()
	assert.Equal(t, want.Paths(), got.Paths())
	for name := range got {
		if !krm.Equal(krm.Files{name: want[name]}, krm.Files{name: got[name]}) {
			assert.Equal(t, want[name], got[name], name)
		}
	}
}

// scripts make the order of functions and of items, and each item's place, show in the result.
var scripts = []string{
	`for i, r in enumerate(maps): r["data"]["seen"] = r["data"].get("seen", "") + " STEP:%d" % i`,
	`for r in maps: r["data"]["place"] = " ".join([r["metadata"]["annotations"].get("config.kubernetes.io/" + key, "-") for key in ["path", "index"]])`,
	`items.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made-STEP", "namespace": "n"}, "data": {"a": "b"}})`,
	`items.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "joins-STEP", "annotations": {"config.kubernetes.io/path": "a.yaml", "config.kubernetes.io/index": "1STEP"}}, "data": {"a": "b"}})`,
	`for r in maps[:1]: items.remove(r)`,
	`for r in maps[-1:]: r["metadata"]["annotations"].update({"config.kubernetes.io/path": "moved/STEP.yaml"})`,
	`for r in maps[:1]: r["metadata"]["annotations"].update({"internal.config.kubernetes.io/index": "2STEP"})`,
	`for r in items:
  if r["kind"] == "StarlarkRun": r["params"]["changed"] = "by STEP"`,
	`for r in maps: r["data"]["config"] = ctx.resource_list["functionConfig"]["params"]["changed"]`,
}

func randomPackages(random *rand.Rand) krm.Files {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	files, step := krm.Files{}, 0
	for _, folder := range []string{"", "db/", "db/deep/er/", "db-2/"}[:1+random.IntN(4)] {
		for _, name := range []string{"a.yaml", "a/b.yaml", "a-b.yaml"} {
			for range 1 + random.IntN(3) {
				step++
				files[folder+name] += fmt.Sprintf("---\napiVersion: %s\nkind: ConfigMap\nmetadata:\n  name: c%d\n  namespace: old\n  labels: {tier: %s}\ndata: {a: b}\n",
					pick("v1", "v1", "sql.cnrm.cloud.google.com/v1"), step, pick("web", "db"))
			}
		}
		files[folder+".krmignore"] = pick("", "", "a-b.yaml\n", "a/\n")
		mutators := []string{setNamespace}
		for range random.IntN(4) {
			step++
			config := fmt.Sprintf("%sscript-%d.yaml", pick("", "config/", "functions/"), step)
			source := "items = ctx.resource_list['items']\nmaps = [r for r in items if r['kind'] == 'ConfigMap']\n" + strings.ReplaceAll(pick(scripts...), "STEP", fmt.Sprint(step))
			files[folder+config] = fmt.Sprintf("apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: s%d\nparams: {changed: never}\nsource: %q\n", step, source)
			mutators = append(mutators, fmt.Sprintf(`{image: "starlark:v0.4.3", configPath: %s, %s}`, config,
				pick("", "", "selectors: [{labels: {tier: web}}, {kind: Kptfile}]", "exclude: [{}, {kind: ConfigMap, labels: {tier: db}}]")))
		}
		files[folder+"Kptfile"] = kptfile(mutators...)
	}
	return files
}

func TestRandomPipelinesGiveWhatKptGives(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			files := randomPackages(rand.New(rand.NewPCG(seed, 0)))
			if seed%3 == 0 {
				files["Kptfile"] = strings.Replace(files["Kptfile"], "  annotations:\n", "  annotations:\n    kpt.dev/bfs-rendering: \"true\"\n", 1)
			}
			reference, err := throughKpt(t, files)
			require.NoError(t, err)
			assertSameMeaning(t, reference, mustRender(t, render.Options{}, files))
		})
	}
}
