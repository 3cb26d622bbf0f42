package merge_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func thing(spec string) krm.Files { return pkg("a.yaml", resource("Thing", "a", "spec: {"+spec+"}\n")) }

func TestItemsAreAlignedAndRenamesFollowed(t *testing.T) {
	const pods, secrets = "{resources: [pods], verbs: [get, list, delete]}", "{resources: [secrets], verbs: [get]}"
	for _, c := range []struct{ reason, base, upstream, local, want, conflict string }{
		{"a flag is known by its name", "args: [--a=1, --b=1]", "args: [--b=2, --a=1]", "args: [--a=5, --b=1, --c]", "args: [--b=2, --c, --a=5]", ""},
		{"a flag stays with its value", "args: [--a, x]", "args: [--a, x, --b, x]", "args: [--a, z, --c, x]", "args: [--a, z, --c, x, --b, x]", ""},
		{"a conflict is about one flag", "args: [--a=1, --b=1]", "args: [--a=2, --b=1]", "args: [--a=3, --b=1, --c]", "args: [--a=2, --b=1, --c]", "upstream has --a=2, local had --a=3"},
		{"both add one flag", "args: [x]", "args: [--a=1, x]", "args: [--a=2, x]", "args: [--a=1, x]", "upstream has --a=1, local had --a=2"},
		{"a flag that can be repeated", "args: [-e=a, -e=b]", "args: [-e=a, -e=b, -e=c]", "args: [-e=a, -e=b, -e=d]", "args: [-e=a, -e=b, -e=d, -e=c]", ""},
		{"neighbours keep their order", "l: [a, b]", "l: [A1, A2, b]", "l: [a, B1, B2]", "l: [A1, A2, B1, B2]", ""},
		{"an edit of what upstream removed", "l: [a, b, c]", "l: [a, c]", "l: [a, B, c]", "l: [a, c]", "upstream has (deleted), local had B"},
		{"it is unclear which item was edited", "l: [a, b]", "l: [a]", "l: [B]", "l: [a]", "local had [B]"},
		{"a revoked verb goes", "rules: [" + pods + "]", "rules: [{resources: [pods], verbs: [get, list]}]", "rules: [" + pods + ", " + secrets + "]",
			"rules: [{resources: [pods], verbs: [get, list]}, " + secrets + "]", ""},
		{"two changes of a rule would multiply", "rules: [" + pods + "]", "rules: [{resources: [pods], verbs: [get, list, delete, patch]}]",
			"rules: [{resources: [pods, secrets], verbs: [get, list, delete]}]", "rules: [{resources: [pods], verbs: [get, list, delete, patch]}]", "local had {resources: [pods, secrets]"},
		{"an alert is known by its name", "rules: [{alert: A, expr: x, for: 1m}]", "rules: [{alert: B}, {alert: A, expr: z, for: 1m}]", "rules: [{alert: A, expr: x, for: 5m}]",
			"rules: [{alert: B}, {alert: A, expr: z, for: 5m}]", ""},
		{"a map that is emptied to null", "m: {a: 1}", "m: null", "m: {a: 1, b: 2}", "m: {b: 2}", ""},
		{"an edit follows a renamed item", "c: [{name: a, image: i, port: 1}]", "c: [{name: b, image: i, port: 1}]", "c: [{name: a, image: i, port: 2}]", "c: [{name: b, image: i, port: 2}]", ""},
		{"one common value is no evidence", "env: [{name: A, value: x}]", "env: [{name: B, value: x}]", "env: [{name: A, value: z}]", "env: [{name: B, value: x}]", "(deleted)"},
		{"both rename one item", "c: [{name: a, image: i}]", "c: [{name: b, image: i}]", "c: [{name: c, image: i}]", "c: [{name: b, image: i}]", "upstream has b, local had c"},
		{"both replace one item", "c: [{name: a, image: i}]", "c: [{name: b, image: j}]", "c: [{name: c, image: k}]", "c: [{name: b, image: j}]", "local had {name: c"},
		{"a new alias has the anchor's new value", "a: &x one", "a: &x one, b: [*x]", "a: &x two", "a: two, b: [two]", ""},
		{"also the site's", "a: &x one", "a: &x two", "a: &x one, b: [*x]", "a: two, b: [two]", ""},
		{"a mount of a volume that has gone", "volumes: [{name: a}], containers: [{name: c}]", "volumes: [{name: b}], containers: [{name: c}]",
			"volumes: [{name: a}], containers: [{name: c, volumeMounts: [{name: a, mountPath: /a}]}]", "volumes: [{name: b}], containers: [{name: c, volumeMounts: []}]", `the pod has no volume "a"`},
		{"a probe of a port that has gone", "containers: [{name: c, ports: [{name: a, containerPort: 1}]}]", "containers: [{name: c, ports: [{name: b, containerPort: 1}]}]",
			"containers: [{name: c, ports: [{name: a, containerPort: 1}], livenessProbe: {tcpSocket: {port: a}}}]", "containers: [{name: c, ports: [{name: b, containerPort: 1}]}]", `no port "a"`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			result := merged(t, thing(c.base), thing(c.upstream), clone(t, thing(c.local)))
			assert.Equal(t, decoded(t, "{"+c.want+"}"), decoded(t, result.Files["a.yaml"])["spec"])
			if c.conflict == "" {
				assert.Empty(t, conflicts(result))
				return
			}
			require.Len(t, result.Conflicts, 1)
			assert.Contains(t, result.Conflicts[0].Text, c.conflict)
		})
	}
}

func TestAFieldThatTheNewSchemaLacksIsAConflict(t *testing.T) {
	autoscaler := func(version, more string) krm.Files {
		return pkg("a.yaml", "apiVersion: autoscaling/"+version+"\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\nspec: {maxReplicas: 4, typo: 1"+more+"}\n")
	}
	custom := func(field, more string) krm.Files {
		return pkg("a.yaml", "apiVersion: x.io/v1\nkind: X\nmetadata: {name: a}\nspec: {a: 1"+more+"}\n", "crd.yaml",
			"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: xs}\nspec: {group: x.io, names: {kind: X}, versions: "+
				"[{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {a: {}, "+field+": {}}}}}}}]}\n")
	}
	for want, v := range map[string][3]krm.Files{
		"spec.targetCPUUtilizationPercentage: autoscaling/v2 has no such field": {autoscaler("v1", ""), autoscaler("v2", ""), autoscaler("v1", ", targetCPUUtilizationPercentage: 45")},
		"spec.old: x.io/v1 has no such field":                                   {custom("old", ""), custom("new", ""), custom("old", ", old: 45")},
	} {
		result := merged(t, v[0], v[1], clone(t, v[2]))
		require.Len(t, result.Conflicts, 1, want)
		assert.Contains(t, result.Conflicts[0].Text, want)
		assert.NotContains(t, result.Files["a.yaml"], "45")
	}
}

func TestEditsFollowARenamedResourceOrFile(t *testing.T) {
	const text = "a=1\nb=1\nc=1\nd=1\ne=1\n"
	job := func(name, more string) string {
		return "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: " + name + "\n" + more
	}
	base := pkg("h.yaml", configMap("h-5g7h2k9m4b", "zone: none"), "r.yaml", configMap("old", "a: x", "b: x", "zone: none"), "conf/p.txt", text, "jobs.yaml", job("seed-", ""))
	upstream := pkg("h.yaml", configMap("h-8t6c4d2f7h", "zone: none", "v: two"), "s.yaml", configMap("new", "a: x", "b: x", "zone: none"), "config/p.txt", text+"f=1\n",
		"jobs.yaml", documents(job("backup-", ""), job("seed-", "")))
	local := edited(t, edited(t, edited(t, clone(t, base), "h.yaml", "none", "lima"), "r.yaml", "none", "lima"), "conf/p.txt", "a=1", "a=lima")
	result := merged(t, base, upstream, with(local, "jobs.yaml", job("seed-", "spec: {parallelism: 2}\n")))

	assert.Empty(t, conflicts(result))
	assert.Equal(t, upstream.Paths(), result.Files.Paths())
	assert.Equal(t, []string{"conf/p.txt is now config/p.txt", "h.yaml: ConfigMap h-5g7h2k9m4b is now ConfigMap h-8t6c4d2f7h in h.yaml", "r.yaml: ConfigMap old is now ConfigMap new in s.yaml"}, result.Renamed)
	for _, name := range []string{"h.yaml", "s.yaml", "config/p.txt"} {
		assert.Contains(t, result.Files[name], "lima", name)
	}
	assert.Equal(t, documents(job("backup-", ""), job("seed-", "spec: {parallelism: 2}\n")), result.Files["jobs.yaml"])
}

func TestAnEncryptedFileIsOneValue(t *testing.T) {
	sealed := func(key, more string) krm.Files {
		return pkg("s.yaml", resource("Secret", "s", "stringData:\n  a: ENC[AES256_GCM,data:"+key+"]\n"+more+"sops:\n  mac: ENC[AES256_GCM,data:"+key+"]\n"))
	}
	upstream, local := sealed("next", "  b: ENC[AES256_GCM,data:next]\n"), sealed("site", "")
	result := run(t, request(t, sealed("base", ""), upstream, clone(t, local), "upgrade: {onConflict: local}"))
	assert.Len(t, result.Conflicts, 1)
	assert.Equal(t, local["s.yaml"], result.Files["s.yaml"])
}

// listEdit is one side's version of a list of rules, each of which has a word of its own.
type listEdit struct {
	items []string
	// gone are the words of the rules that it removed or changed, and come its new words.
	gone, come []string
}

func editList(random *rand.Rand, side string, base []string) listEdit {
	e := listEdit{items: slices.Clone(base)}
	for i := range 1 + random.IntN(3) {
		word, at := fmt.Sprintf("%s%d", side, i), random.IntN(len(e.items))
		switch kind := random.IntN(3); {
		case kind == 0 || !slices.Contains(base, e.items[at]):
			e.items, e.come = slices.Insert(e.items, at+random.IntN(2), word), append(e.come, word)
		case kind == 1:
			e.gone, e.items[at], e.come = append(e.gone, e.items[at]), word, append(e.come, word)
		default:
			e.gone, e.items = append(e.gone, e.items[at]), slices.Delete(e.items, at, at+1)
		}
	}
	return e
}

func TestNoItemIsLostUnreportedAndNoneComesBack(t *testing.T) {
	base, clean := []string{"b0", "b1", "b2", "b3", "b4", "b5", "b6", "b7"}, 0
	for seed := range uint64(2 * propertySeeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		form := []string{"l: [%s]", "args: [--%s=v]", "l: [{verbs: [get], resources: [%s]}]"}[seed%3]
		write := func(words []string) krm.Files {
			name, item, _ := strings.Cut(strings.TrimSuffix(form, "]"), "[")
			var items []string
			for _, word := range words {
				items = append(items, fmt.Sprintf(item, word))
			}
			return thing(name + "[" + strings.Join(items, ", ") + "]")
		}
		theirs, ours := editList(random, "up", base), editList(random, "site", base)
		result := merged(t, write(base), write(theirs.items), clone(t, write(ours.items)))
		text := result.Files["a.yaml"]
		for _, word := range slices.Concat(base, theirs.come) {
			isWanted := !slices.Contains(theirs.gone, word)
			if !slices.Contains(ours.gone, word) || !isWanted {
				require.Equal(t, isWanted, strings.Contains(text, word), "seed %d: %s in %s", seed, word, text)
			}
		}
		for _, word := range ours.come {
			require.True(t, reported(result, word), "seed %d: %s is lost", seed, word)
		}
		if len(result.Conflicts) == 0 {
			clean++
			require.False(t, slices.ContainsFunc(ours.gone, func(word string) bool { return strings.Contains(text, word) }), "seed %d: %s", seed, text)
		}
	}
	assert.Greater(t, clean, propertySeeds, "too many seeds conflict")
}

func TestNoEditIsLostOrMovedByARename(t *testing.T) {
	followed := 0
	for seed := range uint64(propertySeeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		base, upstream, values := pkg(), pkg(), map[string][]string{}
		for _, name := range []string{"a", "b", "c", "d"} {
			// Few words, so that some resources resemble each other.
			values[name] = []string{"edit: none"}
			for key := range 3 {
				values[name] = append(values[name], fmt.Sprintf("k%d: w%d", key, random.IntN(4)))
			}
			base[name+".yaml"] = configMap(name, values[name]...)
			switch random.IntN(4) {
			case 0:
				upstream[name+".yaml"] = base[name+".yaml"]
			case 1, 2:
				upstream[name+"2.yaml"] = configMap(name+"2", values[name]...)
			}
		}
		result := merged(t, base, upstream, edited(t, clone(t, base), "a.yaml", "none", "mine"))
		require.Equal(t, upstream.Paths(), result.Files.Paths(), "seed %d: what upstream removed is back", seed)
		require.True(t, reported(result, "mine"), "seed %d: the edit is lost", seed)
		for name, text := range result.Files {
			if name != "a.yaml" && strings.Contains(text, "mine") {
				require.Len(t, result.Renamed, 1, "seed %d: the edit has moved unreported", seed)
				require.Contains(t, result.Renamed[0], name)
				require.True(t, name == "a2.yaml" || upstream["a2.yaml"] == "", "seed %d: the edit is in %s", seed, name)
				followed++
			}
		}
	}
	assert.Greater(t, followed, propertySeeds/5)
}
