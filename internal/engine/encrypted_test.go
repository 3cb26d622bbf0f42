package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// rewriting is a renderer that, like Porch, knows nothing of SOPS.
type rewriting struct{ old, replacement string }

func (r rewriting) Render(files krm.Files) (krm.Files, error) {
	return with(files, "db.yaml", strings.ReplaceAll(files["db.yaml"], r.old, r.replacement)), nil
}

func TestNothingIsWrittenWhoseRenderWouldSpoilAnEncryptedFile(t *testing.T) {
	const encrypted = "apiVersion: v1\nkind: Secret\nmetadata:\n    name: db\n    namespace: base\nsops:\n    mac: ENC[AES256_GCM,data:bQ==,type:str]\n"
	for _, c := range []struct {
		reason string
		porch  rewriting
		spoils bool
	}{
		{"another indentation", rewriting{"    ", "  "}, false},
		{"a comment", rewriting{"metadata:", "metadata: # kpt-merge: base/db"}, false},
		{"another value", rewriting{"base", "edge"}, true},
		{"another order", rewriting{"apiVersion: v1\nkind: Secret\n", "kind: Secret\napiVersion: v1\n"}, true},
	} {
		t.Run(c.reason, func(t *testing.T) {
			request := newSite(t, false, "", with(app("a: b"), "db.yaml", encrypted)).request()
			request.Renderer = c.porch
			if _, err := engine.Plan(request); c.spoils {
				assert.ErrorContains(t, err, "would change db.yaml")
			} else {
				assert.NoError(t, err)
			}
		})
	}
}
