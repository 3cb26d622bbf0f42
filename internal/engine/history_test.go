package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// The property: however a package got there, it is a fresh build of the last declaration plus the edits that remain.

// historyFunctions each take a word. The last three give more when they run again.
var historyFunctions = []func(word string) string{
	func(word string) string {
		return "{image: 'set-namespace:v0.4.1', configMap: {namespace: " + word + "}}"
	},
	func(word string) string { return "{image: 'set-labels:v0.2.0', configMap: {" + word + ": site}}" },
	func(word string) string { return "{image: 'apply-setters:v0.2.0', configMap: {host: " + word + "}}" },
	func(word string) string {
		return script("if r['kind'] == 'Pod' and not [i for i in items if i['kind'] == 'Secret']: items.append({'apiVersion': 'v1', 'kind': 'Secret', 'metadata': {'name': '" + word + "'}})")
	},
	func(word string) string {
		return script("if r['kind'] == 'Pod': r['metadata']['name'] = '" + word + "-' + r['metadata']['name']")
	},
	func(word string) string {
		return script("if r['kind'] == 'Pod': r['spec']['containers'].append({'name': '" + word + "'})")
	},
}

const idempotentFunctions = 3

// historyEdits are the file, the clean text and the site's. No function writes there.
var historyEdits = [][3]string{
	{"pod.yaml", "hostname: clean", "hostname: edited"},
	{"app.yaml", "size: small", "size: large"},
	{"site.yaml", "url: primary", "url: standby"},
	{"templated/extra/configmap-extra.yaml", "quota: low", "quota: high"},
	{"README.md", "nobody", "the site"},
}

// historyOverlay are three patches and an image, which each take a word. The second appends on every run.
var historyOverlay = []string{
	`{patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: base}, data: {patched: '%s in {{ zone }}'} }"}`,
	`{target: {kind: Pod, name: web}, patch: "[{op: add, path: /spec/containers/0/args/-, value: %s}]"}`,
	`{target: {name: extra}, patch: "metadata: {labels: {patched: %s} }"}`,
	`{name: web, newName: %s.example.com/web}`,
}

// history is a site's declaration and edits.
type history struct {
	*site
	words                        [6]string
	tier, zone, owner, templated string
	edited                       [5]bool
	// overlay has a word for each of historyOverlay, or "".
	overlay [4]string
	// pinnedAt is the version in which the site changed a value that every version changes, or 0.
	pinnedAt int
}

func release(version int) krm.Files {
	return krm.Files{
		krm.KptfileName:        kptfileHead,
		"README.md":            fmt.Sprintf("kept by nobody\n\nOne.\nTwo.\n\nVersion %d\n", version),
		"app.yaml":             configMap("app", "size: small", "host: example # kpt-set: ${host}", fmt.Sprint("pin: p", version)),
		"ns.yaml":              "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: base\n  labels:\n    tier: shared\n",
		"package-context.yaml": configMap("kptfile.kpt.dev", "name: example", "zone: default"),
		"pod.yaml":             fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  namespace: base\nspec:\n  hostname: clean\n  containers:\n  - name: web\n    image: web:%d\n    args:\n    - serve\n", version),
		"site.yaml":            point("url: none"),
	}
}

func (h *history) declare(s *site) {
	var functions []string
	for i, word := range h.words {
		if word != "" {
			functions = append(functions, historyFunctions[i](word))
		}
	}
	spec := pipeline(functions...) + "injectors: [{name: east}]\n" + template(configMap("extra", "quota: low", "zone: '{{ zone }}'", "word: w"+h.templated))
	if h.tier != "" {
		spec += "namespaceLabels: [{labels: {tier: " + h.tier + "}, overwrite: true}]\n"
	}
	if h.zone != "" {
		spec += "packageContext: {data: {zone: " + h.zone + ", own: key}}\n"
	}
	var entries [2][]string
	for i, word := range h.overlay {
		if word != "" {
			entries[i/3] = append(entries[i/3], fmt.Sprintf(historyOverlay[i], word))
		}
	}
	s.setSpec(spec + fmt.Sprintf("patches: [%s]\nimages: [%s]\n", strings.Join(entries[0], ", "), strings.Join(entries[1], ", ")))
	s.sources["east"], s.wanted = configMap("east", "url: primary", "owner: o"+h.owner), h.wanted
}

func (h *history) conflicted() bool { return h.pinnedAt != 0 && h.pinnedAt != h.wanted }

// move makes one seeded change, and says which.
func (h *history) move(random *rand.Rand, word string) string {
	toggle := func(value *string) {
		if *value != "" && random.IntN(2) == 0 {
			word = ""
		}
		*value = word
	}
	switch choice := random.IntN(18); {
	case choice >= 14:
		toggle(&h.overlay[random.IntN(len(h.overlay))])
		return "patch or image"
	case choice < 4:
		toggle(&h.words[random.IntN(len(h.words))])
		return "function"
	case choice < 6:
		toggle([]*string{&h.tier, &h.zone, &h.owner, &h.templated}[random.IntN(4)])
		return "label, context, source or template"
	case choice < 9:
		h.wanted = 1 + random.IntN(len(h.versions))
		return fmt.Sprint("version ", h.wanted)
	case choice < 11:
		i := random.IntN(len(historyEdits))
		edit := historyEdits[i]
		if h.edited[i] = !h.edited[i]; !h.edited[i] {
			edit[1], edit[2] = edit[2], edit[1]
		}
		h.edit(edit[0], edit[1], edit[2])
		return edit[2]
	case choice < 13 && h.pinnedAt == 0:
		h.pinnedAt = h.wanted
		h.edit("app.yaml", fmt.Sprint("pin: p", h.wanted), "pin: site")
		return "pin"
	case h.conflicted():
		h.review()
		h.pinnedAt = 0
	}
	h.publish()
	return "publish"
}

func TestAPackageDoesNotDependOnItsHistory(t *testing.T) {
	for seed := range seeds(20) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) { checkHistory(t, rand.New(rand.NewPCG(uint64(seed), 1)), inFolder) })
		})
	}
}

func checkHistory(t *testing.T, random *rand.Rand, inFolder bool) {
	h := &history{site: newSite(t, inFolder, "", release(1), release(2), release(3))}
	h.declare(h.site)
	h.build()
	var moves []string
	for n := range 12 {
		moves = append(moves, h.move(random, fmt.Sprint("word", n)))
		h.declare(h.site)
		if random.IntN(4) == 0 {
			// Neither changes what follows: a build with no render, and the loss of the status.
			h.variant.Status = v1alpha1.PackageVariantStatus{}
			if h.noRender = inFolder; inFolder {
				h.build()
			}
			h.noRender, moves = false, append(moves, "no render or status")
		}
		step := h.build()
		require.Equal(t, h.conflicted(), len(step.Conflicts) == 1 && strings.Contains(step.Conflicts[0], "local had site"), "%q: %q", moves, step.Conflicts)
		require.Equal(t, h.conflicted(), len(step.Conflicts) > 0, "%q: %q", moves, step.Conflicts)
		require.Empty(t, step.Notes, "%q", moves)

		fresh := newSite(t, inFolder, "", h.versions...)
		h.declare(fresh)
		fresh.build()
		want, made := content(t, fresh.files()), 0
		for i, edit := range historyEdits {
			if h.edited[i] {
				want, made = replaced(t, want, edit[0], edit[1], edit[2]), made+1
			}
		}
		if h.pinnedAt == h.wanted {
			want, made = replaced(t, want, "app.yaml", fmt.Sprint("pin: p", h.wanted), "pin: site"), made+1
		}
		require.Len(t, h.edits(), made, "%q", moves)
		// Porch itself runs the pipeline again for a person's write and for a proposal.
		rerun := !inFolder && step.Action != engine.Update && step.Action != engine.Upgrade && strings.Join(h.words[idempotentFunctions:], "") != ""
		if !rerun {
			require.Empty(t, describe(merge.Differences(want, content(t, h.files()))), "%q", moves)
		}
	}
}

func seeds(usual int) int {
	if n, err := strconv.Atoi(os.Getenv("ENGINE_SEEDS")); err == nil {
		return n
	}
	return usual
}
