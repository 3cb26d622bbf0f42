package cli

import (
	"context"
	"io"
)

// interruptible lets a command that waits for standard input end on an interrupt.
type interruptible struct {
	ctx context.Context
	in  io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	type chunk struct {
		data []byte
		err  error
	}
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	done := make(chan chunk, 1)
	go func() {
		// Not p itself: this read may outlive the call.
		data := make([]byte, min(len(p), 64<<10))
		n, err := r.in.Read(data)
		done <- chunk{data[:n], err}
	}()
	select {
	case got := <-done:
		return copy(p, got.data), got.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
