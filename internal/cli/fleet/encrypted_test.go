package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestAnUpgradeMendsAnEncryptedFileThatWasStamped(t *testing.T) {
	const (
		encrypted = "apiVersion: v1\nkind: Secret\nmetadata:\n    name: db\nsops:\n    mac: ENC[AES256_GCM,data:one,type:str]\n"
		stamp     = "    annotations:\n        internal.kpt.dev/upstream-identifier: '|Secret|default|db'\nsops:"
	)
	w, input := newWorkspace(t), variant("v", "catalog/app", "east/app")
	w.write(krm.Files{"catalog/app/same.yaml": encrypted, "catalog/app/rotated.yaml": encrypted, "catalog/app/own.yaml": encrypted})
	w.build(input)
	for _, name := range []string{"same", "rotated"} {
		w.edit("east/app/"+name+".yaml", "sops:", stamp)
	}
	w.edit("east/app/own.yaml", "one", "mine")
	w.edit("catalog/app/rotated.yaml", "one", "two")

	assert.Empty(t, w.expect(map[string]Action{"east/app": Upgraded}, input)["east/app"].Conflicts)
	for name, mac := range map[string]string{"same": "one", "rotated": "two", "own": "mine"} {
		assert.Equal(t, strings.Replace(encrypted, "one", mac, 1), w.files()["east/app/"+name+".yaml"], name)
	}
}
