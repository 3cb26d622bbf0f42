//go:build linux || darwin

package folder

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestCloseUnlocksWhileAChildHoldsTheDescriptor(t *testing.T) {
	dir := t.TempDir()
	first, err := Open(dir, ReadWrite)
	require.NoError(t, err)
	// A duplicate is what a child has between its fork and its exec.
	inherited, err := unix.Dup(int(first.lock.Fd()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = unix.Close(inherited) })

	first.Close()

	second, err := Open(dir, ReadWrite)
	require.NoError(t, err)
	second.Close()
}
