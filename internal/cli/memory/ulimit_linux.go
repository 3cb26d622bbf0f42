package memory

import (
	"errors"
	"syscall"
)

// What Go's runtime and the program take of each limit before any work, although they touch little of it.
const (
	reservedData      = 128 << 20
	reservedAddresses = 1408 << 20
)

// fromUlimit returns the lower of what ulimit -d and ulimit -v leave.
func fromUlimit() (uint64, error) {
	var data, addresses syscall.Rlimit
	err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_DATA, &data), syscall.Getrlimit(syscall.RLIMIT_AS, &addresses))
	return min(data.Cur-min(reservedData, data.Cur/2), addresses.Cur-min(reservedAddresses, addresses.Cur/4*3)), err
}
