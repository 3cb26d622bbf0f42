package cli

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestWaves(t *testing.T) {
	env.RunController(t)
	t.Run("status shows waves and health", showsWaves)
	t.Run("a wave and a target's labels choose variants", choosesByTarget)
	t.Run("a target that cannot be read is not chosen", sparesUnreadTargets)
	t.Run("status follows a rollout", followsARollout)
}

// beginWaves makes the set "all", whose first wave is the repository canary and whose second is edge.
func beginWaves(t *testing.T) *testenv.Space {
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(nil)
	s.Repo("canary", func(r *porch.Repository) { r.Labels = map[string]string{"ring": "canary"} })
	set := &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Name: "all"}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
upstream: {repo: bp, package: app, workspaceName: v1}
targets:
- repositories: [{name: canary}, {name: edge}]
  template: {labels: {team: dns}}
rollout:
  waves: [{matchLabels: {ring: canary}}]
  checks: [{apiVersion: v1, kind: ConfigMap, nameExpr: repository.name, healthyExpr: "true"}]
`), &set.Spec))
	s.Create(set)
	s.Ready("all-canary-app")
	return s
}

func showsWaves(t *testing.T) {
	s := beginWaves(t)
	s.At("canary", "app").Ship("all-canary-app")
	s.Eventually(func(s *testenv.Space) {
		assert.Regexp(s, `^set NS/all  Reconciling  1/2 ready, 1 published  release 1 RollingOut
│ RollingOut: wave 1 is rolling out: .+
├─ wave 1  RollingOut  1/1 updated, 1 published, 0 healthy
│  └─ variant all-canary-app  Published  canary/app  from bp.app.v1  runs app/v1
│     │ AwaitingHealth: target .+: ConfigMap "canary" does not exist
│     └─ revision canary.app.packagevariant-1  Published  v1
└─ wave 2  Waiting  0/1 updated, 0 published, 0 healthy
$`, strings.ReplaceAll(pkgvar(s, nil, "status").out, s.Namespace, "NS"))
	})
}

func choosesByTarget(t *testing.T) {
	s := beginWaves(t)
	s.Source("canary", nil)
	assert.Equal(t, cli.ExitError, pkgvar(s, nil, "approve", "all", "--wave", "2", "--yes").code, "that wave has no variant yet")
	assert.Contains(t, pkgvar(s, nil, "approve", "all", "--wave", "1", "--yes").out, "published canary.app.packagevariant-1")
	s.Ready("all-edge-app")

	for args, want := range map[string]string{"--wave 1": "canary", "--wave 2": "edge", "-l ring=canary,team=dns": "canary", "-l ring!=canary": "edge"} {
		got := pkgvar(s, nil, strings.Fields("status "+args)...)
		assert.Contains(t, got.out, "variant all-"+want+"-app", args)
		assert.Equal(t, 1, strings.Count(got.out, "variant "), args)
	}
	assert.Contains(t, pkgvar(s, nil, "status", "--wave", "3").err, "there is no wave 3; the last is 2")
}

func sparesUnreadTargets(t *testing.T) {
	s := beginWaves(t)
	s.Kubectl("", "create", "role", "reader", "--verb=get,list", "--resource=packagevariants,packagevariantsets,packagerevisions.porch.kpt.dev")
	s.Kubectl("", "create", "rolebinding", "reader", "--role=reader", "--user=reader")
	status := func(args ...string) result { return pkgvar(s, nil, append(args, "status", "--as=reader")...) }

	s.Eventually(func(s *testenv.Space) { assert.Contains(s, status().out, "variant all-canary-app") })
	assert.Contains(t, status("-l", "team=dns").out, "variant all-canary-app")
	got := status("-l", "ring!=canary")
	assert.NotContains(t, got.out, "all-canary-app")
	assert.Contains(t, got.err, "warning: the selector leaves out 1 of the variants")
	got = status("--wave", "1")
	assert.Equal(t, cli.ExitError, got.code)
	assert.Contains(t, got.err, "forbidden")
}

func followsARollout(t *testing.T) {
	s := beginWaves(t)
	ctx, interrupt := context.WithCancel(s.Context())
	defer interrupt()
	output, input := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- cli.Run(ctx, []string{"status", "--watch", "--kubeconfig", env.Kubeconfig(), "-n", s.Namespace}, cli.Streams{Out: input, Err: input})
		assert.NoError(t, input.Close())
	}()
	lines := bufio.NewScanner(output)
	await := func(text string) {
		for !strings.Contains(lines.Text(), text) {
			require.True(t, lines.Scan(), "the output ended before %q", text)
		}
	}

	await("AwaitingApproval")
	s.At("canary", "app").Ship("all-canary-app")
	await("AwaitingHealth")
	s.Source("canary", nil)
	await("wave 1  Done")
	interrupt()
	_, err := io.Copy(io.Discard, output)
	require.NoError(t, err)
	assert.Equal(t, cli.ExitOK, <-code)
}
