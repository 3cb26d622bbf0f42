package manifests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASlipInAKindDropsNothingInSilence(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(variantYAML, "PackageVariant", "ＰａｃｋａｇｅＶａｒｉａｎｔ", 1): `kind: must be "PackageVariant"`,
		"apiVersion: v1\nkind: Configmap\nmetadata: {name: rome}\n":         `:2: kind: must be "ConfigMap", not "Configmap"`,
	} {
		_, err := load(text)
		require.ErrorContains(t, err, want)
	}
	mustLoad(t, "apiVersion: example.com/v1\nkind: ConfigMaps\nmetadata: {name: rome}\n")
}
