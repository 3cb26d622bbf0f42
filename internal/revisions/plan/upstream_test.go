package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

func upstreamOf(t *testing.T, fields string) v1alpha1.Upstream {
	var upstream v1alpha1.Upstream
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &upstream))
	return upstream
}

func TestResolveUpstream(t *testing.T) {
	otherTag := revision("beta", porch.BranchHead, func(r *porch.PackageRevision) { r.Status.SelfLock.Git.Ref = "app/beta" })
	published := revisions{
		otherTag, revision("main", porch.BranchHead), revision("v1.10.0", 1), revision("v2.0.0", 2), revision("v1.9.0", 3),
		revision("v1", 4), revision("v1.11.0-rc.1", 5), revision("v3.0.0", 0),
	}
	for _, c := range []struct{ reason, fields, want string }{
		{"nothing given is the branch head, not another tag numbered -1", "", "main"},
		{"so is -1", "revision: -1", "main"},
		{"and 0, which stock treats as unset", "revision: 0", "main"},
		{"an integer", "revision: 2", "v2.0.0"},
		{"digits", `revision: "3"`, "v1.9.0"},
		{"vN is a number even if a workspace has that name", "revision: v1", "v1.10.0"},
		{"any other string is a workspace", "revision: v1.9.0", "v1.9.0"},
		{"workspaceName wins", "revision: 1, workspaceName: v1", "v1"},
		{"latest is the highest number", "track: latest", "v1.11.0-rc.1"},
		{"a range orders by version and skips pre-releases", "track: ^1", "v1.10.0"},
		{"a draft is never an upstream", "workspaceName: v3.0.0", ""},
		{"a number beyond 32 bits is only missing", "revision: 99999999999", ""},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := plan.ResolveUpstream(upstreamOf(t, c.fields), published)
			if c.want == "" {
				require.ErrorIs(t, err, plan.ErrUpstreamNotFound)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, got.Spec.WorkspaceName)
		})
	}
}

func TestARangeReadsDashesAsDots(t *testing.T) {
	published := revisions{
		revision("v1-10-0", 1), revision("v1-9-0", 2), revision("v2-0-0", 3), revision("v1-11-0-rc1", 4),
		revision("v1.9.5", 5), revision("v3-1", 6), revision("v4-0-0x", 7),
	}
	for _, c := range []struct{ reason, track, want string }{
		{"parts are numbers, and a pre-release is skipped", "^1", "v1-10-0"},
		{"both spellings are in one order", "~1.9", "v1.9.5"},
		{"a range may ask for pre-releases", "^1.11.0-0", "v1-11-0-rc1"},
		{"only three whole numbers are a version", ">=2", "v2-0-0"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := plan.ResolveUpstream(v1alpha1.Upstream{Track: c.track}, published)
			require.NoError(t, err)
			assert.Equal(t, c.want, got.Spec.WorkspaceName)
		})
	}
}

func TestStockIgnoredRevision(t *testing.T) {
	assert.True(t, plan.StockIgnoredRevision(kptfile.Lock{Ref: "main"}, upstreamOf(t, "revision: 1")))
	assert.True(t, plan.StockIgnoredRevision(kptfile.Lock{Ref: "app/v10"}, upstreamOf(t, "revision: 2")), "the database cache locks the head to its last release")
	assert.False(t, plan.StockIgnoredRevision(kptfile.Lock{Ref: "app/v2"}, upstreamOf(t, "revision: 2")), "that release is the one asked for")
	assert.False(t, plan.StockIgnoredRevision(kptfile.Lock{Ref: "app/v1"}, upstreamOf(t, "revision: 2")), "an upgrade takes nothing away")
	assert.False(t, plan.StockIgnoredRevision(kptfile.Lock{Ref: "main"}, upstreamOf(t, "revision: 1, workspaceName: v1")), "stock honours a workspace")
	assert.False(t, plan.StockIgnoredRevision(kptfile.Lock{Ref: "main"}, upstreamOf(t, "")), "the head is what was asked for")
}
