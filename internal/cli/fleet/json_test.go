package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestABrokenJSONResourceNeverReachesASite(t *testing.T) {
	good := "{\n\"apiVersion\": \"v1\",\n\"kind\": \"ConfigMap\",\n\"metadata\": {\"name\": \"a\", \"namespace\": \"east\"}\n}\n"
	w := newWorkspace(t)
	input := []string{variant("plain", "catalog/app", "west/app"), variant("rendered", "catalog/app", "east/app", inNamespace("east"))}
	w.write(krm.Files{"catalog/app/a.json": good, "catalog/app/settings.json": "{ // mine\n\"kind\": 1 2}"})
	w.expect(map[string]Action{"east/app": Created, "west/app": Created}, input...)

	w.edit("catalog/app/a.json", `"v1",`, `"v1"`)
	for site, result := range w.expect(map[string]Action{"east/app": Failed, "west/app": Failed}, input...) {
		assert.Contains(t, result.Error, "a.json:3: invalid character")
		assert.Equal(t, good, w.files()[site+"/a.json"])
	}

	w.write(krm.Files{"catalog/app/a.json": strings.Replace(good, `"a"`, `"b"`, 1)})
	w.expect(map[string]Action{"east/app": Upgraded, "west/app": Upgraded}, input...)
}
