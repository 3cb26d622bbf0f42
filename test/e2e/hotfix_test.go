package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestNeverRevertsAHotfix(t *testing.T) {
	t.Parallel()
	const fixFile = "fix.yaml"
	hotfix := func(s *Space) { s.Publish("hotfix", Files{fixFile: testenv.ConfigMap("fix", data{"a": "b"})}) }
	change := func(s *Space) {
		s.Change("pv", moveTo("two"))
		s.Ready("pv")
	}
	propose := func(s *Space) { s.SetLifecycle(s.Newest().Name, porch.Proposed) }

	for reason, steps := range map[string][]func(*Space){
		"published before our draft":       {hotfix, change},
		"published after our draft":        {change, hotfix},
		"published while ours is proposed": {change, propose, hotfix},
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			s.Begin(nil)
			s.CreateVariant("pv", movingTo("one"))
			s.Ship("pv")
			for _, step := range steps {
				step(s)
			}
			s.Eventually(func(s *Space) {
				assert.Equal(s, lifecycles{porch.Published, porch.Published, porch.Draft}, s.Lifecycles())
				assert.Contains(s, newestFiles(s), fixFile)
				assert.True(s, publishable(s))
			})
			assert.Equal(t, "two", appNamespace(s))
			assert.Equal(t, []string{"pv", "", "pv"}, owners(s))
			s.Ready("pv")
			s.Still("pv")
		})
	}
}

func TestKeepsAHotfixThatOnlyAddsASetterComment(t *testing.T) {
	const setter = "# kpt-set: ${size}"
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	commented := strings.Replace(s.Files(s.Newest().Name)[appFile], "size: s\n", "size: s "+setter+"\n", 1)
	require.Contains(t, commented, setter)
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	s.Publish("hotfix", Files{appFile: commented})

	s.Eventually(func(s *Space) { assert.Contains(s, s.Files(s.Newest().Name)[appFile], setter) })
	assert.Equal(t, "two", appNamespace(s))
	s.Still("pv")
}
