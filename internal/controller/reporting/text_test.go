package reporting_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/controller/reporting"
)

func TestTruncate(t *testing.T) {
	assert.Equal(t, "fits", reporting.Truncate("fits", 4))
	assert.Equal(t, "gr...", reporting.Truncate("größer", 6), "a character is never cut in half")
}
