package memory

import (
	"errors"
	"syscall"
)

// reservedAddresses is what Go's runtime and the program's code take of the address space before any work.
const reservedAddresses = 1280 << 20

// fromUlimit returns the lower of ulimit -d and what ulimit -v leaves.
func fromUlimit() (uint64, error) {
	var data, addresses syscall.Rlimit
	err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_DATA, &data), syscall.Getrlimit(syscall.RLIMIT_AS, &addresses))
	return min(data.Cur, addresses.Cur-min(reservedAddresses, addresses.Cur/4*3)), err
}
