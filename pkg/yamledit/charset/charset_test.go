package charset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

func TestDecodeAndSplit(t *testing.T) {
	cases := []struct{ reason, data, text, mark string }{
		{"an empty file", "", "", ""},
		{"plain UTF-8", "é: 1\r\n", "é: 1\r\n", ""},
		{"only the first mark is one", "\uFEFFé\uFEFF", "é\uFEFF", "\uFEFF"},
		{"little-endian UTF-16", "\xFF\xFE\xE9\x00:\x00", "é:", ""},
		{"big-endian UTF-16", "\xFE\xFF\x00\xE9\x00:", "é:", ""},
		{"other bytes are left for the parser to refuse", "caf\xE9", "caf\xE9", ""},
		{"after a mark too", "\uFEFFcaf\xE9", "caf\xE9", "\uFEFF"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, c.text, charset.Decode(c.data))
			mark, rest := charset.Split(c.data)
			assert.Equal(t, c.mark, mark)
			assert.Equal(t, c.data, mark+rest)
		})
	}
}
