package merge_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestASecretInsideAStringIsHidden(t *testing.T) {
	for reason, format := range map[string]string{
		"a manifest in a ConfigMap": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  manifest: |\n    kind: Secret\n    stringData:\n      password: %s\n",
		"kubectl's annotation":      "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  annotations:\n    last-applied: '{\"kind\":\"Secret\",\"data\":{\"password\":\"%s\"}}'\n",
	} {
		t.Run(reason, func(t *testing.T) {
			base := pkg("a.yaml", fmt.Sprintf(format, "base"))
			local := with(clone(t, base), "a.yaml", fmt.Sprintf(format, "hunter2"))

			result := merged(t, base, with(base, "a.yaml", fmt.Sprintf(format, "theirs")), local)
			require.Len(t, conflicts(result), 1)
			assert.Contains(t, conflicts(result)[0], "upstream has (hidden), local had (hidden)")
			assert.NotContains(t, result.Files["Kptfile"], "hunter2")

			edits := merge.Differences(base, with(base, "a.yaml", local["a.yaml"]))
			require.Len(t, edits, 1)
			assert.True(t, edits[0].Secret)
		})
	}
}

func TestConflictsAreSafeToShow(t *testing.T) {
	secret := func(value string) krm.Files {
		return pkg("s\x1b.yaml", resource("Secret", "s", "stringData: {password: "+value+"}\n"))
	}
	result := merged(t, secret("first"), secret("second"), clone(t, secret("third")))
	assert.Equal(t, []string{`s\x1b.yaml: Secret s: stringData.password: upstream has (hidden), local had (hidden)`}, conflicts(result))
	assert.True(t, result.Conflicts[0].Secret)
}
