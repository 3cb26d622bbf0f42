package variant

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
)

func TestVariantsTakeTurnsInARepositoryAndInPorch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var woken []string
		all := &turns{wake: func(variant types.NamespacedName) { woken = append(woken, variant.Name) }}
		named := func(name string) types.NamespacedName { return types.NamespacedName{Namespace: "ns", Name: name} }
		assert.True(t, all.take(named("first"), "edge"))
		assert.False(t, all.take(named("second"), "edge"))
		assert.False(t, all.take(named("third"), "edge"))
		for i := 1; i < maxTurns; i++ {
			assert.True(t, all.take(named(fmt.Sprint(i)), fmt.Sprint("site", i)))
		}
		assert.False(t, all.take(named("last"), "west"))

		all.end(named("first"))
		assert.Equal(t, []string{"second"}, woken)
		all.end(named("second"))
		assert.Equal(t, []string{"second", "third"}, woken, "a variant with nothing left to do passes its turn on")

		assert.True(t, all.take(named("third"), "edge"))
		time.Sleep(turnLength / 2)
		all.extend(named("third"))
		time.Sleep(turnLength / 2)
		assert.True(t, all.take(named("last"), "west"), "a long wait keeps nobody out")
		assert.False(t, all.take(named("first"), "edge"))
	})
}
