package cli

import (
	"fmt"
	"io"
)

// checkedOutput remembers the first write that failed, so that no command has to check each line it prints.
type checkedOutput struct {
	out io.Writer
	err error
}

func (o *checkedOutput) Write(p []byte) (n int, err error) {
	if o.err == nil {
		if n, err = o.out.Write(p); err != nil {
			o.err = fmt.Errorf("the output is incomplete: %w", err)
		}
	}
	return n, o.err
}

// Fd lets package terminal see whether the output is a terminal.
func (o *checkedOutput) Fd() uintptr {
	if file, ok := o.out.(interface{ Fd() uintptr }); ok {
		return file.Fd()
	}
	return ^uintptr(0)
}
