package record

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func TestASourceHasNoLiteralOfASecretGenerator(t *testing.T) {
	for _, source := range []string{
		"kind: Kustomization\nsecretGenerator:\n- name: db\n  literals:\n  - password=hunter2 # kpt-set: password=${pw}\n",
		"secretGenerator:\r\n- name: db\r\n  literals: [\"password=hunter2\"]\r\n",
		"kind: SecretGenerator\nmetadata:\n  name: db\nliterals:\n- password=hunter2\n",
	} {
		r := Record{Sources: krm.Files{"kustomization.yaml": source}}
		files, err := r.WriteTo(krm.Files{krm.KptfileName: "kind: Kptfile\nmetadata:\n  name: app\n"})
		require.NoError(t, err)
		require.Len(t, files, 2)
		assert.NotContains(t, fmt.Sprint(files), "hunter2")

		files["kustomization.yaml"] = source
		parsed, err := kptfile.Of(files)
		require.NoError(t, err)
		read, err := Read(files, parsed, func() mutate.Applied { return mutate.Applied{} })
		require.NoError(t, err)
		assert.Equal(t, r.Sources, read.Sources, "the package gives the value back")
	}
}
