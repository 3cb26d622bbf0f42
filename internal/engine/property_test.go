package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The property: an upgrade equals a fresh build of the new version plus the site's edits.
// The oracle makes each edit in the upstream itself, and builds that from nothing.

// function is a mutator for the property, on the resources of model.
type function struct {
	text       string
	idempotent bool
}

var functions = []function{
	{"{image: 'set-namespace:v0.4.1', configMap: {namespace: edge}}", true},
	{"{image: 'apply-setters:v0.2.0', configPath: setters.yaml}", true},
	{script("r['metadata']['labels'] = dict(r['metadata'].get('labels', {}), team='red')"), true},
	{script("if not r['metadata']['name'].endswith('-x'): r['metadata']['name'] += '-x'"), true},
	{script("for c in r.get('spec', {}).get('containers', []):\n  c['name'] = c['name'].upper()"), true},
	{script("if r['kind'] == 'Pod' and not [i for i in items if i['kind'] == 'Secret']:\n" +
		"  items.append({'apiVersion': 'v1', 'kind': 'Secret', 'metadata': {'name': 'for-pod'}, 'type': r['spec']['hostname']})"), true},
	{script("r['metadata']['name'] = 'acme-' + r['metadata']['name']"), false},
	{script("if r['kind'] == 'Pod': r['spec']['args'] = r['spec'].get('args', []) + ['--run']"), false},
}

var siteFunction = script("r['metadata'].setdefault('annotations', {})['site'] = 'north'")

// model is an upstream package.
type model struct {
	mutators   []string
	maps       []string
	containers []string
	version    int
}

func (m model) files() krm.Files {
	files := krm.Files{
		krm.KptfileName: kptfileWith(m.mutators...),
		"setters.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\n" +
			"data:\n  zone: zone-a\n  owner: owner-a\n",
		"README.md": fmt.Sprintf("# App\n\nkept by nobody\n\nOne.\nTwo.\n\nVersion %d\n", m.version),
	}
	for _, name := range m.maps {
		files[name+".yaml"] = configMap(name, fmt.Sprintf("version: v%d", m.version), "size: small", "zone: none # kpt-set: ${zone}")
	}
	pod := fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata:\n  name: pod\n  namespace: base\nspec:\n  hostname: host%d\n  containers:\n", m.version)
	for _, name := range m.containers {
		pod += fmt.Sprintf("  - name: %s\n    image: %s:%d\n    workingDir: /%s\n", name, name, m.version, name)
	}
	files["pod.yaml"] = pod + "  - name: sidecar # kpt-set: ${owner}\n    image: sidecar\n"
	return files
}

func (m model) next(random *rand.Rand) model {
	m.version++
	vary := func(names []string, prefix string) []string {
		// The first stays, because the site may have edited it.
		names = slices.Concat(names[:1], slices.DeleteFunc(slices.Clone(names[1:]), func(string) bool { return random.IntN(3) == 0 }))
		if random.IntN(2) == 0 {
			names = append(names, fmt.Sprint(prefix, m.version))
		}
		return names
	}
	m.maps, m.containers = vary(m.maps, "map"), vary(m.containers, "box")
	return m
}

// siteEdit changes a rendered package and an upstream alike.
type siteEdit struct {
	apply func(*testing.T, krm.Files) krm.Files
	// adds is true for an edit that Porch, rendering each write, lets a function work on again and again.
	adds bool
}

func replacing(name, old, replacement string) siteEdit {
	return siteEdit{apply: func(t *testing.T, files krm.Files) krm.Files { return replaced(t, files, name, old, replacement) }}
}

var siteEdits = []siteEdit{
	replacing("first.yaml", "size: small", "size: large"),
	replacing("pod.yaml", "workingDir: /main", "workingDir: /site"),
	replacing("setters.yaml", "zone: zone-a", "zone: zone-b"),
	replacing("setters.yaml", "owner: owner-a", "owner: owner-b"),
	replacing("README.md", "nobody", "the site"),
	{adds: true, apply: func(_ *testing.T, files krm.Files) krm.Files {
		return with(files, "mine.yaml", configMap("mine", "a: b"))
	}},
	{apply: func(t *testing.T, files krm.Files) krm.Files {
		// Last, so that it follows the upstream's functions in both.
		text := files[krm.KptfileName]
		require.Contains(t, text[strings.Index(text, "\npipeline:"):], "\n  - ")
		return with(files, krm.KptfileName, text+"  - "+siteFunction+"\n")
	}},
}

func TestAnUpgradeIsAFreshBuildPlusTheEdits(t *testing.T) {
	for seed := range seeds(30) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) { checkUpgrades(t, rand.New(rand.NewPCG(uint64(seed), 0)), inFolder) })
		})
	}
}

func checkUpgrades(t *testing.T, random *rand.Rand, inFolder bool) {
	upstream := model{maps: []string{"first", "second", "third"}, containers: []string{"main", "helper"}, version: 1}
	idempotent := true
	for _, i := range random.Perm(len(functions))[:1+random.IntN(4)] {
		upstream.mutators, idempotent = append(upstream.mutators, functions[i].text), idempotent && functions[i].idempotent
	}
	spec := func() string {
		return pipeline(fmt.Sprintf("{image: 'set-labels:v0.2.0', configMap: {ring: r%d}}", random.IntN(2))) + "packageContext: {data: {region: east}}"
	}
	current := spec()
	s := newSite(t, inFolder, current, upstream.files())
	s.build()

	var made []siteEdit
	unused := random.Perm(len(siteEdits))
	for range 2 {
		s.publish()
		for range random.IntN(4) {
			edit := siteEdits[unused[0]]
			if unused = unused[1:]; edit.adds && !idempotent && !inFolder {
				continue
			}
			s.write(edit.apply(t, s.files()))
			if made = append(made, edit); inFolder && random.IntN(2) == 0 {
				assert.Empty(t, s.build().Notes)
			}
		}
		// Half of the time the spec changes along with the upstream.
		upstream, current = upstream.next(random), spec()
		s.versions = append(s.versions, upstream.files())
		s.setSpec(current)
		result := s.upgrade(upstream.version)

		edited := upstream.files()
		for _, edit := range made {
			edited = edit.apply(t, edited)
		}
		oracle := newSite(t, inFolder, current, append(make([]krm.Files, upstream.version-1), edited)...)
		oracle.upgrade(upstream.version)
		require.Empty(t, describe(merge.Differences(content(t, oracle.files()), content(t, s.files()))))
		require.Empty(t, result.Conflicts)
		require.Empty(t, result.Notes)
		if len(made) == 0 {
			edits, err := engine.Edits(s.request())
			require.NoError(t, err)
			require.Empty(t, edits)
		}
	}
}

func describe(differences []merge.Difference) (lines []string) {
	show := func(n *yaml.Node) string {
		if n == nil {
			return "nothing"
		}
		return yamlnode.OneLine(n)
	}
	for _, d := range differences {
		lines = append(lines, fmt.Sprintf("%s %s: want %s, got %s", d.File, d.Path, show(d.Before), show(d.After)))
	}
	return lines
}
