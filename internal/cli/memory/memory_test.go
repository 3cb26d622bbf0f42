package memory_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/memory"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestLargePackagesTakeTurns(t *testing.T) {
	budget, values := memory.NewBudget(100<<20), strings.Repeat("- 1\n", 20_000)
	large := krm.Files{"a.yaml": values}
	release, err := budget.Take(t.Context(), nil, large)
	require.NoError(t, err)

	_, err = budget.Take(t.Context(), krm.Files{"a.txt": values, "b.yaml": "a: 1\n"})
	require.NoError(t, err, "text that is not parsed fits beside it")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = budget.Take(ctx, large)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	release()
	_, err = budget.Take(t.Context(), large)
	require.NoError(t, err)

	_, err = budget.Take(t.Context(), krm.Files{"a.yaml": values, "b.json": "[" + strings.Repeat("1,", 30_000) + "1]"})
	require.ErrorContains(t, err, "most of all for b.json, and 100 MiB can be used here")
}
