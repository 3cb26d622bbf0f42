// Package archive keeps a package's files in a tar archive, in memory.
package archive

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// MaxBytes bounds the archive of a package that is within the limits. It leaves room for tar's headers.
const MaxBytes = 4 * krm.MaxPackageBytes

// Pack returns what Write writes, gzipped.
func Pack(files krm.Files, isExecutable func(name string) bool) (string, error) {
	var data strings.Builder
	compressed := gzip.NewWriter(&data)
	err := errors.Join(Write(compressed, files, isExecutable), compressed.Close())
	return data.String(), err
}

// Write writes a plain archive. The same files give the same bytes, so that two branches which add one archive merge.
// isExecutable may be nil.
func Write(w io.Writer, files krm.Files, isExecutable func(name string) bool) error {
	archive := tar.NewWriter(w)
	for _, name := range files.Paths() {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}
		if isExecutable != nil && isExecutable(name) {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Walk visits each entry of an archive that is already uncompressed, and stops at the first error.
func Walk(r io.Reader, visit func(header *tar.Header, content io.Reader) error) error {
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(header, archive)
		}
		if err != nil {
			return err
		}
	}
}
