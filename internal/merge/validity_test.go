package merge_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

func TestOneOfsOfAKind(t *testing.T) {
	for _, c := range []struct{ head, base, upstream, local, conflict string }{
		{"apiVersion: policy/v1\nkind: PodDisruptionBudget", "{}", "{minAvailable: 1}", "{maxUnavailable: 1}",
			"upstream has {minAvailable: 1}, local had {maxUnavailable: 1}"},
		{"apiVersion: v1\nkind: PersistentVolume", "{nfs: {path: /}}", "{csi: {driver: d}}", "{local: {path: /}}",
			"upstream has {csi: {driver: d}}, local had {local: {path: /}}"},
		{"apiVersion: v1\nkind: Service", "{type: LoadBalancer}", "{type: LoadBalancer, loadBalancerClass: c}", "{type: NodePort}",
			"upstream has {type: LoadBalancer, loadBalancerClass: c}, local had {type: NodePort}"},
	} {
		holding := func(spec string) krm.Files { return pkg("a.yaml", c.head+"\nmetadata: {name: a}\nspec: "+spec+"\n") }
		result := merged(t, holding(c.base), holding(c.upstream), clone(t, holding(c.local)))
		require.Len(t, result.Conflicts, 1, c.head)
		assert.Regexp(t, ": "+regexp.QuoteMeta(c.conflict)+"$", result.Conflicts[0].Text)
		assert.YAMLEq(t, c.upstream, valueAt(t, result.Files["a.yaml"], "spec"))
	}
}

func TestTheMergeGivesNoTwoResourcesOneName(t *testing.T) {
	base := pkg("a.yaml", configMap("a", "v: v1"), "b.yaml", configMap("b", "v: v1"))
	cloned := clone(t, base)
	renamedUpstream := edited(t, base, "a.yaml", "metadata:\n  name: a", "metadata: # kpt-merge: /a\n  name: x")
	for _, c := range []struct {
		reason                      string
		upstream, local             krm.Files
		ifUpstreamWins, ifLocalWins []string
		places                      string
	}{
		{"upstream adds the name that a resource got locally",
			with(base, "u.yaml", configMap("x", "v: u")), edited(t, cloned, "a.yaml", "name: a", "name: x"),
			[]string{"b.yaml b v1", "u.yaml x u"}, []string{"a.yaml x v1", "b.yaml b v1"}, "u.yaml, local had another in a.yaml"},
		{"upstream renames a resource to a name that was added locally",
			renamedUpstream, with(cloned, "l.yaml", configMap("x", "v: l")),
			[]string{"a.yaml x v1", "b.yaml b v1"}, []string{"b.yaml b v1", "l.yaml x l"}, "a.yaml, local had another in l.yaml"},
		{"each side gives another resource the name",
			renamedUpstream, edited(t, cloned, "b.yaml", "name: b", "name: x"),
			[]string{"a.yaml x v1"}, []string{"b.yaml x v1"}, "a.yaml, local had another in b.yaml"},
	} {
		for policy, want := range map[string][]string{"upstream": c.ifUpstreamWins, "local": c.ifLocalWins} {
			result := run(t, request(t, base, c.upstream, c.local, "upgrade: {onConflict: "+policy+"}"))
			assert.Equal(t, want, outline(t, result.Files), "%s: %s wins", c.reason, policy)
			require.Len(t, result.Conflicts, 1, c.reason)
			assert.Regexp(t, ": upstream has a resource of this name in "+regexp.QuoteMeta(c.places)+"$", result.Conflicts[0].Text)
			assert.Contains(t, yamlnode.OneLine(result.Conflicts[0].Local), "kind: ConfigMap", "the whole local resource is reported")
		}
	}
}

func TestAResourceThatBothAddIsOneAfterALocalRename(t *testing.T) {
	upstream := pkg("u.yaml", configMap("quota", "v: v1"))
	local := edited(t, clone(t, upstream), "u.yaml", "name: quota", "name: lyon")
	result := run(t, request(t, pkg(), upstream, local, "upgrade: {onConflict: local}"))
	assert.Equal(t, []string{"u.yaml lyon v1"}, outline(t, result.Files))
	assert.Equal(t, []string{"u.yaml: ConfigMap lyon: metadata.name: upstream has quota, local had lyon"}, conflicts(result))
}

// workload is a Deployment as choices, so that any change to it gives another valid one.
type workload struct {
	strategy, handler, source, variable int
	// ports holds the number of each name, or 0.
	ports [3]int
}

func (w workload) changed(random *rand.Rand) workload {
	for _, choice := range []*int{&w.strategy, &w.handler, &w.source, &w.variable} {
		if random.IntN(3) == 0 {
			*choice = random.IntN(4)
		}
	}
	for range 2 {
		if number := random.IntN(5); number == 0 || !slices.Contains(w.ports[:], number) {
			w.ports[random.IntN(len(w.ports))] = number
		}
	}
	return w
}

func (w workload) files() krm.Files {
	var ports []string
	for name, number := range w.ports {
		if number > 0 {
			ports = append(ports, fmt.Sprintf("{name: p%d, containerPort: %d}", name, number))
		}
	}
	return pkg("web.yaml", fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  strategy: {%s}
  template:
    spec:
      containers:
      - name: web
        readinessProbe: {%s}
        env: [{name: A, %s}]
        ports: [%s]
      volumes: [{name: v, %s}]
`, []string{"", "type: Recreate", "rollingUpdate: {maxSurge: 1}", "type: RollingUpdate, rollingUpdate: {maxSurge: 2}"}[w.strategy],
		[]string{"httpGet: {port: 1}", "httpGet: {port: 2}", "tcpSocket: {port: 1}", "exec: {command: [ok]}"}[w.handler],
		[]string{"", "value: a", "valueFrom: {fieldRef: {fieldPath: a}}", "valueFrom: {secretKeyRef: {key: a}}"}[w.variable],
		strings.Join(ports, ", "),
		[]string{"emptyDir: {}", "emptyDir: {medium: Memory}", "secret: {secretName: s}", "hostPath: {path: /}"}[w.source]))
}

func countTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func requireValidWorkload(t *testing.T, text string, seed int) {
	t.Helper()
	var d appsv1.Deployment
	require.NoError(t, k8syaml.UnmarshalStrict([]byte(text), &d))
	container, volume := d.Spec.Template.Spec.Containers[0], d.Spec.Template.Spec.Volumes[0]
	probe, variable, from := container.ReadinessProbe, container.Env[0], &corev1.EnvVarSource{}
	if variable.ValueFrom != nil {
		from = variable.ValueFrom
	}
	counts := []int{
		countTrue(d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType, d.Spec.Strategy.RollingUpdate != nil),
		countTrue(variable.Value != "", from.FieldRef != nil, from.SecretKeyRef != nil),
	}
	for _, port := range container.Ports {
		counts = append(counts, len(slices.DeleteFunc(slices.Clone(container.Ports), func(other corev1.ContainerPort) bool {
			return other.Name != port.Name && other.ContainerPort != port.ContainerPort
		})))
	}
	require.LessOrEqual(t, slices.Max(counts), 1, "seed %d:\n%s", seed, text)
	require.Equal(t, 1, countTrue(probe.HTTPGet != nil, probe.TCPSocket != nil, probe.Exec != nil), "seed %d:\n%s", seed, text)
	require.Equal(t, 1, countTrue(volume.EmptyDir != nil, volume.Secret != nil, volume.HostPath != nil), "seed %d:\n%s", seed, text)
}

func TestValidWorkloadsMergeIntoAValidOne(t *testing.T) {
	clean := 0
	for seed := range 2 * propertySeeds {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		base := workload{}.changed(random).changed(random)
		upstream, local := base.changed(random).files(), clone(t, base.changed(random).files())
		theirs := run(t, request(t, base.files(), upstream, local, "upgrade: {onConflict: upstream}"))
		ours := run(t, request(t, base.files(), upstream, local, "upgrade: {onConflict: local}"))
		requireValidWorkload(t, theirs.Files["web.yaml"], seed)
		requireValidWorkload(t, ours.Files["web.yaml"], seed)
		require.Equal(t, conflicts(theirs), conflicts(ours), "seed %d: the conflicts depend on who wins", seed)
		if len(theirs.Conflicts) == 0 {
			clean++
			require.Equal(t, theirs.Files, ours.Files, "seed %d: a winner was chosen without a conflict", seed)
			continue
		}
		// What a conflict records as local is what a local win writes.
		open := stillOpen(theirs, with(theirs.Files, "web.yaml", ours.Files["web.yaml"]))
		open = slices.DeleteFunc(open, func(text string) bool { return strings.Contains(text, "in the order") })
		require.Empty(t, open, "seed %d", seed)
	}
	assert.Greater(t, clean, propertySeeds/4, "too few seeds merge cleanly")
	assert.Less(t, clean, 2*propertySeeds-propertySeeds/4, "too few seeds reach a conflict")
}

func TestTheMergeGivesNoTwoContainersOneName(t *testing.T) {
	for _, c := range []struct{ reason, base, upstream, local, ifUpstreamWins, ifLocalWins string }{
		{"each side adds one, and their other changes merge", "{containers: [{name: c}]}",
			"{containers: [{name: c, image: u}], initContainers: [{name: p}]}", "{containers: [{name: c, tty: true}, {name: p}]}",
			"{containers: [{name: c, image: u, tty: true}], initContainers: [{name: p}]}", "{containers: [{name: c, image: u, tty: true}, {name: p}]}"},
		{"an ephemeral one", "{containers: [{name: c}]}",
			"{containers: [{name: c}, {name: p}]}", "{containers: [{name: c}], ephemeralContainers: [{name: p}]}",
			"{containers: [{name: c}, {name: p}]}", "{containers: [{name: c}], ephemeralContainers: [{name: p}]}"},
		{"upstream moves one that was edited", "{containers: [{name: c}, {name: p}]}",
			"{containers: [{name: c}], initContainers: [{name: p}]}", "{containers: [{name: c}, {name: p, image: l}]}",
			"{containers: [{name: c}], initContainers: [{name: p}]}", "{containers: [{name: c}, {name: p, image: l}]}"},
	} {
		for policy, want := range map[string]string{"upstream": c.ifUpstreamWins, "local": c.ifLocalWins} {
			result := run(t, request(t, podWith(c.base), podWith(c.upstream), clone(t, podWith(c.local)), "upgrade: {onConflict: "+policy+"}"))
			assert.YAMLEq(t, want, valueAt(t, result.Files["a.yaml"], "spec"), "%s: %s wins", c.reason, policy)
			require.NotEmpty(t, result.Conflicts, c.reason)
			assert.Regexp(t, `: upstream has .*name: p.*, local had .*name: p`, result.Conflicts[0].Text, c.reason)
		}
	}
}

func TestAContainerThatOneSideMovesIsNoConflict(t *testing.T) {
	const moved = "{containers: [{name: c}], initContainers: [{name: p}]"
	result := merged(t, podWith("{containers: [{name: c}, {name: p}]}"), podWith(moved+"}"), clone(t, podWith("{containers: [{name: c}, {name: p}], hostname: l}")))
	assert.Empty(t, result.Conflicts)
	assert.YAMLEq(t, moved+", hostname: l}", valueAt(t, result.Files["a.yaml"], "spec"))
}

func podWith(spec string) krm.Files {
	return pkg("a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: "+spec+"\n")
}
