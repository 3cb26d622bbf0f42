package folder

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/pkgvar/pkgvar/internal/archive"
)

// readArchive reads a base, and checks it against the digest in the name of its file.
func readArchive(r io.Reader, name string) (_ *Package, err error) {
	if strings.HasSuffix(name, baseExtension) {
		if r, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
	}
	files := newCollector()
	err = archive.Walk(r, func(header *tar.Header, content io.Reader) error {
		return files.add(header.Name, header.FileInfo().Mode(), header.Size, func() (io.ReadCloser, error) { return io.NopCloser(content), nil })
	})
	if err != nil {
		return nil, err
	}
	if files.Digest() != digestOfBase(name) {
		return nil, errors.New("its content does not match its name")
	}
	return &files.Package, nil
}
