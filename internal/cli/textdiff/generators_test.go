package textdiff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestNoDiffShowsGeneratedSecretsOrCredentials(t *testing.T) {
	const generator = "secretGenerator:\n- name: db\n"
	for reason, before := range map[string]krm.Files{
		"literals":        {"kustomization.yaml": generator + "  literals:\n  - user=STAYS # STAYS\n  - \"password=\\tMOVES\"\n"},
		"a copy":          {"kustomization.yaml": generator + "  literals: [a=MOVES]\n", "notes.txt": "use MOVES\n"},
		"an env file":     {"a/kustomization.yaml": generator + "  envs: [db.env]\n", "a/db.env": "A=STAYS\r\nB=MOVES\r\n"},
		"a file":          {"a/kustomization.yaml": generator + "  files: [key=../key.txt]\n", "key.txt": "STAYS\nMOVES\n"},
		"a broken file":   {"kustomization.yaml": generator + "  literals: [a=MOVES\n"},
		"a lock's token":  {"Kptfile": "kind: Kptfile\nupstreamLock:\n  git: {repo: 'https://ci:MOVES@git.example.com/a'}\n"},
		"a token as user": {"Kptfile": "kind: Kptfile\nupstream:\n  git: {repo: 'https://MOVES@git.example.com/a'}\n"},
	} {
		after := krm.Files{}
		for name, text := range before {
			after[name] = strings.ReplaceAll(text, "MOVES", "MOVED")
		}
		changes := Compare(before, after)
		require.NotEmpty(t, changes, reason)
		for _, change := range changes {
			assert.NotRegexp(t, "STAYS|MOVE", change.Unified(""), reason)
			assert.Contains(t, change.Hunks, "(hidden, changed)", reason)
		}
	}
}
