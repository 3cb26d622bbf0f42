package memfs

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"
)

// file is a file that is open for reading.
type file struct {
	*strings.Reader
	info fileInfo
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (file) Write([]byte) (int, error)    { return 0, errors.ErrUnsupported }
func (file) Close() error                 { return nil }

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (f *FS) info(name string) fileInfo {
	info := fileInfo{name: path.Base(name), size: int64(len(f.files[name]))}
	if f.folders[name] != nil {
		info.mode = fs.ModeDir
	}
	return info
}

func (i fileInfo) Name() string      { return i.name }
func (i fileInfo) Size() int64       { return i.size }
func (i fileInfo) Mode() fs.FileMode { return i.mode }
func (i fileInfo) IsDir() bool       { return i.mode.IsDir() }
func (fileInfo) ModTime() time.Time  { return time.Time{} }
func (fileInfo) Sys() any            { return nil }
