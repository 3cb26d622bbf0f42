package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestASharedCloneIsTheCloneOfEachName(t *testing.T) {
	const head = "apiVersion: kpt.dev/v1\nkind: Kptfile\n"
	const context = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\ndata:\n  name: example\n  region: eu\n"
	for _, text := range []string{
		head + "metadata:\n  name: app # ours\n",
		head + "metadata: {name: 'app'}\r\n",
		head + "metadata: # kpt-merge: /first\n    name: \"app\"\n",
	} {
		upstream := krm.Files{krm.KptfileName: text, "context.yaml": context}
		var clones Clones
		for _, name := range []string{"app", "edge/5g-core", "5g", "no", "007", "1e3", "2026-01-02", "a: b", "Shop"} {
			for _, deployment := range []bool{false, true} {
				options := clone.Options{Package: name, Lock: kptfile.Lock{Repo: "catalog", Directory: "app", Ref: "main", Commit: "c1"}, Deployment: deployment}
				want, err := cloneWithContexts(upstream, options)
				require.NoError(t, err)

				got, err := clones.get(upstream, options)

				require.NoError(t, err)
				assert.Equal(t, want, got, name)
			}
		}
	}
}
