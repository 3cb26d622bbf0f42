package merge_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFieldsMerge(t *testing.T) {
	for _, c := range []struct {
		reason, base, upstream, local, want string
		// conflict is the report after the resource's name; ifLocalWins is then the other result.
		conflict, ifLocalWins string
	}{
		{reason: "each side keeps its own change",
			base: "{a: 1, b: 1, c: 1, d: 1}", upstream: "{a: 2, b: 1, d: 1, u: 1}", local: "{a: 1, b: 2, c: 1, l: 1}", want: "{a: 2, b: 2, u: 1, l: 1}"},
		{reason: "the same change twice is none",
			base: "{a: 1}", upstream: "{a: 2}", local: "{a: 2}", want: "{a: 2}"},
		{reason: "explicit nulls are values",
			base: "{a: 1, b: 1, c: null}", upstream: "{a: null, b: 1, c: null, d: null}", local: "{a: 1, b: null, c: null}", want: "{a: null, b: null, c: null, d: null}"},
		{reason: "a change of type is a change",
			base: "{a: 1}", upstream: `{a: "1"}`, local: "{a: 1}", want: `{a: "1"}`},
		{reason: "both changed a value",
			base: "{a: 1}", upstream: "{a: 2}", local: "{a: 3}", want: "{a: 2}",
			conflict: "spec.a: upstream has 2, local had 3", ifLocalWins: "{a: 3}"},
		{reason: "upstream deleted what was edited",
			base: "{k: 1, probe: {delay: 1}}", upstream: "{k: 1}", local: "{k: 1, probe: {delay: 2}}", want: "{k: 1}",
			conflict: "spec.probe: upstream has (deleted), local had {delay: 2}", ifLocalWins: "{k: 1, probe: {delay: 2}}"},
		{reason: "upstream changed what was deleted",
			base: "{k: 1, a.b/c: 1}", upstream: "{k: 1, a.b/c: 2}", local: "{k: 1}", want: "{k: 1, a.b/c: 2}",
			conflict: `spec["a.b/c"]: upstream has 2, local had (deleted)`, ifLocalWins: "{k: 1}"},
		{reason: "both added a map",
			base: "{k: 1}", upstream: "{k: 1, m: {a: 1}}", local: "{k: 1, m: {b: 1}}", want: "{k: 1, m: {a: 1, b: 1}}"},
		{reason: "a label survives the removal of upstream's last one",
			base: "{k: 1, labels: {a: x}}", upstream: "{k: 1}", local: "{k: 1, labels: {a: x, b: x}}", want: "{k: 1, labels: {b: x}}"},
		{reason: "containers and their env merge by name",
			base:     "containers: [{name: a, image: i1, env: [{name: X, value: x}]}]",
			upstream: "containers: [{name: init, image: i}, {name: a, image: i2, env: [{name: X, value: x}, {name: U, value: u}]}]",
			local:    "containers: [{name: a, image: i1, env: [{name: X, value: mine}, {name: L, value: l}]}, {name: side, image: s}]",
			want:     "containers: [{name: init, image: i}, {name: a, image: i2, env: [{name: X, value: mine}, {name: L, value: l}, {name: U, value: u}]}, {name: side, image: s}]"},
		{reason: "an item survives the removal of upstream's last one",
			base: "{k: 1, env: [{name: A}]}", upstream: "{k: 1}", local: "{k: 1, env: [{name: A}, {name: B}]}", want: "{k: 1, env: [{name: B}]}"},
		{reason: "unnamed ports merge by number and protocol",
			base:     "ports: [{port: 53}, {port: 53, protocol: UDP}]",
			upstream: "ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP, targetPort: 1}]",
			local:    "ports: [{port: 53, nodePort: 2}, {port: 53, protocol: UDP}]",
			want:     "ports: [{port: 53, protocol: TCP, nodePort: 2}, {port: 53, protocol: UDP, targetPort: 1}]"},
		{reason: "mounts of one volume merge by path",
			base:     "volumeMounts: [{name: v, mountPath: /a}]",
			upstream: "volumeMounts: [{name: v, mountPath: /a, readOnly: true}]",
			local:    "volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]",
			want:     "volumeMounts: [{name: v, mountPath: /a, readOnly: true}, {name: v, mountPath: /b}]"},
		{reason: "a conflict in a list names the item",
			base: "pools: [{name: a, size: 1}]", upstream: "pools: [{name: a, size: 2}]", local: "pools: [{name: a, size: 3}]", want: "pools: [{name: a, size: 2}]",
			conflict: "spec.pools[name=a].size: upstream has 2, local had 3", ifLocalWins: "pools: [{name: a, size: 3}]"},
		{reason: "both add an argument that has its meaning from its position",
			base: "args: [a]", upstream: "args: [a, b]", local: "args: [a, c]", want: "args: [a, b]",
			conflict: "spec.args: upstream has b, local had c", ifLocalWins: "args: [a, c]"},
		{reason: "a repeated name is no key",
			base: "l: [{name: a}]", upstream: "l: [{name: a, u: 1}]", local: "l: [{name: a}, {name: a}]", want: "l: [{name: a, u: 1}, {name: a}]"},
		{reason: "a local order is kept",
			base: "l: [{name: a}, {name: b}]", upstream: "l: [{name: a}, {name: b, u: 1}]", local: "l: [{name: b}, {name: a}]", want: "l: [{name: b, u: 1}, {name: a}]"},
		{reason: "two new orders conflict",
			base: "l: [{name: a}, {name: b}, {name: c}]", upstream: "l: [{name: b}, {name: a}, {name: c}]", local: "l: [{name: a}, {name: c}, {name: b}]",
			want: "l: [{name: b}, {name: a}, {name: c}]", ifLocalWins: "l: [{name: a}, {name: c}, {name: b}]",
			conflict: `spec.l: upstream has "in the order [name=b] [name=a] [name=c]", local had "in the order [name=a] [name=c] [name=b]"`},
		{reason: "fields that exclude each other are not combined",
			base: "env: [{name: A}]", upstream: "env: [{name: A, valueFrom: {k: v}}]", local: "env: [{name: A, value: x}]", want: "env: [{name: A, valueFrom: {k: v}}]",
			conflict: "spec.env[name=A]: upstream has {valueFrom: {k: v}}, local had {value: x}", ifLocalWins: "env: [{name: A, value: x}]"},
		{reason: "a volume keeps one source",
			base: "volumes: [{name: v, emptyDir: {}}]", upstream: "volumes: [{name: v, configMap: {name: c}}]", local: "volumes: [{name: v, nfs: {path: /}}]",
			want: "volumes: [{name: v, configMap: {name: c}}]", ifLocalWins: "volumes: [{name: v, nfs: {path: /}}]",
			conflict: "spec.volumes[name=v]: upstream has {configMap: {name: c}}, local had {nfs: {path: /}}"},
		{reason: "a probe keeps one handler, and its other fields merge",
			base: "livenessProbe: {httpGet: {port: 1}}", upstream: "livenessProbe: {grpc: {port: 1}, periodSeconds: 5}", local: "livenessProbe: {httpGet: {port: 2}, timeoutSeconds: 9}",
			want: "livenessProbe: {grpc: {port: 1}, periodSeconds: 5, timeoutSeconds: 9}", ifLocalWins: "livenessProbe: {httpGet: {port: 2}, periodSeconds: 5, timeoutSeconds: 9}",
			conflict: "spec.livenessProbe: upstream has {grpc: {port: 1}}, local had {httpGet: {port: 2}}"},
		{reason: "one side may change the handler",
			base: "livenessProbe: {httpGet: {port: 1}}", upstream: "livenessProbe: {grpc: {port: 1}}", local: "livenessProbe: {httpGet: {port: 1}, timeoutSeconds: 9}",
			want: "livenessProbe: {grpc: {port: 1}, timeoutSeconds: 9}"},
		{reason: "Recreate has no rollingUpdate",
			base: "strategy: {type: RollingUpdate}", upstream: "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}", local: "strategy: {type: Recreate}",
			want: "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}", ifLocalWins: "strategy: {type: Recreate}",
			conflict: "spec.strategy: upstream has {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}, local had {type: Recreate}"},
		{reason: "the names of a one-of's members are free elsewhere",
			base: "{k: 1}", upstream: "{k: 1, secret: u, minAvailable: 1}", local: "{k: 1, configMap: l, maxUnavailable: 1}",
			want: "{k: 1, secret: u, minAvailable: 1, configMap: l, maxUnavailable: 1}"},
		{reason: "a port that both add is one port, however named",
			base: "ports: [{name: a, port: 1}]", upstream: "ports: [{name: a, port: 1}, {name: u, port: 2}]", local: "ports: [{name: a, port: 1}, {name: l, port: 2, protocol: TCP}]",
			want: "ports: [{name: a, port: 1}, {name: u, port: 2, protocol: TCP}]", ifLocalWins: "ports: [{name: a, port: 1}, {name: l, port: 2, protocol: TCP}]",
			conflict: "spec.ports[port=2].name: upstream has u, local had l"},
		{reason: "a renamed port gets the other side's change",
			base: "ports: [{name: a, containerPort: 1}]", upstream: "ports: [{name: a, containerPort: 2}]", local: "ports: [{name: l, containerPort: 1}]",
			want: "ports: [{name: l, containerPort: 2}]"},
		{reason: "a port that moves to the number of a new one",
			base: "ports: [{name: a, port: 1}]", upstream: "ports: [{name: a, port: 2}]", local: "ports: [{name: a, port: 1}, {name: l, port: 2}]",
			want: "ports: [{name: a, port: 2}]", ifLocalWins: "ports: [{name: a, port: 1}, {name: l, port: 2}]",
			conflict: "spec.ports: upstream has {name: a, port: 2}, local had {name: l, port: 2}"},
		{reason: "one number serves two protocols",
			base: "ports: [{name: a, port: 1}]", upstream: "ports: [{name: a, port: 1}, {name: u, port: 2}]", local: "ports: [{name: a, port: 1}, {name: l, port: 2, protocol: UDP}]",
			want: "ports: [{name: a, port: 1}, {name: l, port: 2, protocol: UDP}, {name: u, port: 2}]"},
		{reason: "a string merges by lines",
			base: `s: "a\nb\nc\n"`, upstream: `s: "U\nb\nc\n"`, local: `s: "a\nb\nL"`, want: `s: "U\nb\nL"`},
		{reason: "the lines that do not clash merge, whoever wins",
			base: `s: "a\nb\nc\nd\ne\n"`, upstream: `s: "U\nb\nu\nd\ne\n"`, local: `s: "a\nb\nl\nd\nL\n"`,
			want: `s: "U\nb\nu\nd\nL\n"`, ifLocalWins: `s: "U\nb\nl\nd\nL\n"`, conflict: `spec.s: line 3: upstream has "u\n", local had "l\n"`},
		{reason: "a string that both add shows the lines that differ",
			base: "{k: 1}", upstream: `{k: 1, s: "a\nu\nc\n"}`, local: `{k: 1, s: "a\nl\nc\n"}`,
			want: `{k: 1, s: "a\nu\nc\n"}`, ifLocalWins: `{k: 1, s: "a\nl\nc\n"}`, conflict: `spec.s: line 2: upstream has "u\n", local had "l\n"`},
		{reason: "a deleted string shows the lines that were edited",
			base: `{k: 1, s: "a\nb\nc\n"}`, upstream: "{k: 1}", local: `{k: 1, s: "a\nb\nl\n"}`,
			want: "{k: 1}", ifLocalWins: `{k: 1, s: "a\nb\nl\n"}`, conflict: `spec.s: line 3: upstream has (deleted), local had "l\n"`},
		{reason: "so does a deleted map that holds one",
			base: `{k: 1, m: {s: "a\nb\nc\n"}}`, upstream: "{k: 1}", local: `{k: 1, m: {s: "a\nb\nl\n"}}`,
			want: "{k: 1}", ifLocalWins: `{k: 1, m: {s: "a\nb\nl\n"}}`, conflict: `spec.m: upstream has (deleted), local had "  l\n"`},
		{reason: "lines that together break YAML conflict",
			base: `s: "a: 1\nb: 1\n"`, upstream: `s: "k: u\na: 1\nb: 1\n"`, local: `s: "a: 1\nb: 1\nk: l\n"`,
			want: `s: "k: u\na: 1\nb: 1\n"`, ifLocalWins: `s: "a: 1\nb: 1\nk: l\n"`,
			conflict: `spec.s: line 1: upstream has "k: u\n", local had ""; line 4: upstream has "", local had "k: l\n"`},
		{reason: "lines that together break JSON conflict",
			base: `s: "[[\n1,\n\n2\n]]"`, upstream: `s: "[[\n1\n\n]]"`, local: `s: "[[\n1,\n\n2\n]\n,3]"`,
			want: `s: "[[\n1\n\n]]"`, ifLocalWins: `s: "[[\n1,\n\n2\n]\n,3]"`,
			conflict: `spec.s: line 2: upstream has "1\n", local had "1,\n"; line 4: upstream has "]]\n", local had "2\n]\n,3]\n"`},
		{reason: "a script in a list with no key merges by lines",
			base: `args: [-c, "a\nb\nc\n"]`, upstream: `args: [-c, "U\nb\nc\n"]`, local: `args: [-c, "a\nb\nL\n"]`, want: `args: [-c, "U\nb\nL\n"]`},
		{reason: "and its conflict is the list's",
			base: `files: ["a\nb\nc\n"]`, upstream: `files: ["U\nb\nu\n"]`, local: `files: ["a\nb\nl\n"]`,
			want: `files: ["U\nb\nu\n"]`, ifLocalWins: `files: ["U\nb\nl\n"]`, conflict: `spec.files: line 3: upstream has "u\n", local had "l\n"`},
		{reason: "an edit follows a script that changed places",
			base: `l: ["a\n\nx\n", "b\n\nx\n"]`, upstream: `l: ["b\n\nx\n", "a\n\nx\n"]`, local: `l: ["a\n\nL\n", "b\n\nx\n"]`, want: `l: ["b\n\nx\n", "a\n\nL\n"]`},
		{reason: "aliases and merge keys stand for their values",
			base: "{a: &x {p: 1}, b: *x, c: {<<: *x, q: 1}}", upstream: "{a: &x {p: 2}, b: *x, c: {<<: *x, q: 1}}", local: "{a: &x {p: 1}, b: {p: 1, l: 1}, c: {<<: *x, q: 2}}",
			want: "{a: {p: 2}, b: {p: 2, l: 1}, c: {p: 2, q: 2}}"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			thing := func(spec string) string { return resource("Thing", "t", "spec:\n  "+spec+"\n") }
			base, upstream, local := pkg("t.yaml", thing(c.base)), pkg("t.yaml", thing(c.upstream)), clone(t, pkg("t.yaml", thing(c.local)))
			var wantConflicts []string
			if c.conflict != "" {
				wantConflicts = []string{"t.yaml: Thing t: " + c.conflict}
			}
			for policy, want := range map[string]string{"review": c.want, "upstream": c.want, "local": cmp.Or(c.ifLocalWins, c.want)} {
				result := run(t, request(t, base, upstream, local, "upgrade: {onConflict: "+policy+"}"))
				assert.YAMLEq(t, want, valueAt(t, result.Files["t.yaml"], "spec"), policy)
				assert.Equal(t, wantConflicts, conflicts(result), policy)
			}
		})
	}
}

const commented = `# Licence 2025

apiVersion: apps/v1
kind: Deployment
metadata:
  name: web

spec:
  # How many.
  replicas: 1 # kpt-set: ${replicas}
  zone:   a
  defaults: &defaults
    size: s
  copy: *defaults

  args:
    - one
    - two # second
  containers:
    - name: web
      image: web:1 # kpt-set: web:${tag}
`

func TestFormattingSurvives(t *testing.T) {
	base := pkg("a.yaml", commented)
	upstreamEdits := []string{
		"2025", "2026", "  # How many.\n", "  first: new\n  # How many pods.\n",
		"web:1 # kpt-set: web:${tag}", "web:2 # kpt-set: ${image}", "    - one\n", "    - zero # added\n    - one\n",
	}
	localEdits := []string{"replicas: 1", "replicas: 5", "zone:   a", "zone:   a # mine", "- two # second", "- two # why"}
	upstream := edited(t, base, "a.yaml", upstreamEdits...)
	local := edited(t, clone(t, base), "a.yaml", localEdits...)
	want := edited(t, local, "a.yaml", upstreamEdits...)["a.yaml"]

	for reason, saved := range map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"CRLF and a BOM":   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"compact lists": func(s string) string {
			return strings.NewReplacer("\n    - ", "\n  - ", "\n      image", "\n    image").Replace(s)
		},
		"as Porch saves a header": func(s string) string { return strings.Replace(s, "\n\n", "\n", 1) },
		"CR alone":                func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"document markers":        func(s string) string { return "---\n" + s + "...\n" },
	} {
		t.Run(reason, func(t *testing.T) {
			result := merged(t, base, upstream, with(local, "a.yaml", saved(local["a.yaml"])))
			assert.Empty(t, result.Conflicts)
			assert.Equal(t, saved(want), result.Files["a.yaml"])
		})
	}
}

func TestAFileThatDoesNotChangeKeepsItsBytes(t *testing.T) {
	base := pkg("a.yaml", configMap("a", "x: 'one'", "z: two"), "b.yaml", configMap("b", "x: one"))
	upstream := edited(t, edited(t, base, "a.yaml", "'one'", "one"), "b.yaml", "one", "two")
	const odd = "---\r\n{\"kind\": \"ConfigMap\",   \"apiVersion\": \"v1\",\n\n \"data\": {\"z\": \"two\", \"x\": \"one\"}, \"metadata\": {\"name\": \"a\"}}\r\n---\r\n# end"
	result := merged(t, base, upstream, with(clone(t, base), "a.yaml", odd))
	assert.Equal(t, odd, result.Files["a.yaml"])
	assert.Contains(t, result.Files["b.yaml"], "x: two")
}

func TestBlockScalarsKeepTheirValue(t *testing.T) {
	for _, value := range []string{"|\n    a\n", "|-\n    a\n", "|+\n    a\n\n", ">\n    a\n\n      b\n    c\n", "|2\n      indented\n    less\n", "|\n\n    late\n"} {
		base := pkg("a.yaml", configMap("a", "x: one"))
		upstream := with(base, "a.yaml", base["a.yaml"]+"  script: "+value)
		local := clone(t, base)
		local["a.yaml"] = strings.TrimSuffix(local["a.yaml"], "\n")
		got := merged(t, base, upstream, local).Files["a.yaml"]
		assert.Equal(t, decoded(t, upstream["a.yaml"])["data"], decoded(t, got)["data"], value)
	}
}
