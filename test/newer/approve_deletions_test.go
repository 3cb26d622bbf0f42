package newer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestApprovingDeletionsOnV1Alpha2(t *testing.T) {
	s := onV1Alpha2(t, nil)
	variant := s.CreateVariant("pv", Spec{})
	s.Ship("pv")
	s.Change("pv", moveTo("edge"))
	s.Ship("pv")
	s.Delete(variant)
	s.Eventually(func(s *Space) { assert.Empty(s, s.Variants()) })

	assert.Contains(t, pkgvar(s, 0, "", "status"), "revision edge.app.packagevariant-2  DeletionProposed  v2")
	pkgvar(s, 0, "", "approve", "--deletions", "--yes")
	testenv.Expect(s, 0, func(s *Space) int { return len(s.Revisions()) })
	assert.Equal(t, "Nothing awaits deletion.\n", pkgvar(s, 0, "", "approve", "--deletions", "--yes"))
}
