// Package program runs KRM functions as other processes: executables and containers.
package program

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/render/internal/function"
)

// maxOutputBytes leaves room for a ResourceList's indentation and annotations.
const maxOutputBytes = 2 * krm.MaxPackageBytes

// Command returns the function that runs an executable.
func Command(name string, args ...string) function.Func {
	return func(ctx context.Context, resourceList io.Reader) (function.Output, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stdout := &boundedBuffer{onOverflow: cancel}
		var stderr function.Tail

		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = resourceList, stdout, &stderr
		// A child of the function can hold the pipes open after the function has ended.
		cmd.WaitDelay = 5 * time.Second
		killChildrenOnCancel(cmd)

		err := cmd.Run()
		output := function.Output{Stderr: stderr.String()}
		switch {
		case stdout.overflowed:
			return output, fmt.Errorf("printed more than %d MiB", maxOutputBytes>>20)
		case err != nil:
			output.Results = results(stdout.data.Bytes())
			return output, err
		}
		output.ResourceList = stdout.data.Bytes()
		return output, nil
	}
}

// results returns what a failed function reported, if its output can be read at all.
func results(stdout []byte) []string {
	list, err := fn.ParseResourceList(stdout)
	if err != nil {
		return nil
	}
	return function.Messages(list.Results)
}

type boundedBuffer struct {
	data       bytes.Buffer
	overflowed bool
	onOverflow func()
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.data.Len()+len(data) > maxOutputBytes {
		b.overflowed = true
		b.onOverflow()
		return 0, io.ErrShortWrite
	}
	return b.data.Write(data)
}
