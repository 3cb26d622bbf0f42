package bounded_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/bounded"
)

func TestText(t *testing.T) {
	assert.Equal(t, "fits", bounded.Text("fits", 4))
	assert.Equal(t, "gr...", bounded.Text("größer", 6), "a character is never cut in half")
}
