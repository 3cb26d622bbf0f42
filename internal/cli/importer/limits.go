package importer

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"
)

// Limits bound the getting of a release.
type Limits struct {
	Timeout time.Duration
	// MaxMiB is how much may be downloaded and unpacked.
	MaxMiB int64
}

const measureEvery = 200 * time.Millisecond

// watch runs get, which downloads into dir. Measuring the folder works alike for git, helm and a URL.
func (l Limits) watch(ctx context.Context, dir string, progress func(bytes int64), get func(context.Context) (*release, error)) (*release, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	ctx, stop := context.WithTimeoutCause(ctx, l.Timeout, fmt.Errorf("it took longer than %v; --timeout allows more", l.Timeout))
	defer stop()
	measure := func() int64 {
		size := sizeOf(dir)
		if size>>20 >= l.MaxMiB {
			cancel(fmt.Errorf("the download is larger than the limit of %d MiB; --max-download allows more", l.MaxMiB))
		}
		return size
	}
	progress(0)
	var got *release
	done := make(chan error)
	go func() {
		var err error
		got, err = get(ctx)
		done <- err
	}()
	for tick := time.Tick(measureEvery); ; {
		select {
		case <-tick:
			if size := measure(); size > 0 {
				progress(size)
			}
		case err := <-done:
			if measure(); ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			return got, err
		}
	}
}

func sizeOf(dir string) (size int64) {
	// Files come and go while they are counted.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
