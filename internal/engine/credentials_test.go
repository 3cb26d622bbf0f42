package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestATokenLeavesAnOldLock(t *testing.T) {
	states := map[string]func(*site){
		"unedited": func(*site) {},
		"edited":   func(s *site) { s.edit("app.yaml", "size: small", "size: mine") },
		"conflicted": func(s *site) {
			s.edit("app.yaml", "v: one", "v: mine")
			s.publish()
			require.Len(s, s.upgrade(2).Conflicts, 1)
		},
	}
	inBothShells(t, func(t *testing.T, inFolder bool) {
		for state, prepare := range states {
			for _, published := range []bool{false, true} {
				if published && state == "conflicted" {
					continue
				}
				t.Run(fmt.Sprint(state, " ", published), func(t *testing.T) {
					s := newSite(t, inFolder, pipeline(label), app("v: one", "size: small"), app("v: two", "size: small"))
					s.build()
					prepare(s)
					want, edits, conflicts := content(t, s.files()), s.edits(), s.build().Conflicts
					old := strings.ReplaceAll(s.files()[krm.KptfileName], "bp.git", "https://ci:TOKEN@example.com/bp.git")
					require.Contains(t, old, "TOKEN")
					s.write(with(s.files(), krm.KptfileName, old))
					if published {
						s.publish()
					}
					assert.Equal(t, edits, s.edits())

					step := s.build()
					assert.Equal(t, engine.Update, step.Action)
					assert.Equal(t, conflicts, step.Conflicts)
					assert.NotContains(t, fmt.Sprint(s.files()), "TOKEN")
					got := content(t, s.files())
					got[krm.KptfileName] = strings.ReplaceAll(got[krm.KptfileName], "https://example.com/", "")
					assert.Equal(t, want, got)
					assert.Equal(t, edits, s.edits())
				})
			}
		}
	})
}
