package folder

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"strings"
)

// archiveOf gives the same bytes for the same package, so that two branches which add one base merge.
func archiveOf(pkg *Package) (string, error) {
	var data strings.Builder
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for _, name := range pkg.Files.Paths() {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(pkg.Files[name]))}
		if pkg.Executable(name) {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return "", err
		}
		if _, err := io.WriteString(archive, pkg.Files[name]); err != nil {
			return "", err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return data.String(), err
}

// readArchive reads a base, and checks it against the digest in the name of its file.
func readArchive(r io.Reader, name string) (_ *Package, err error) {
	if strings.HasSuffix(name, baseExtension) {
		if r, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
	}
	archive, files := tar.NewReader(r), newCollector()
	open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = files.add(header.Name, header.FileInfo().Mode(), header.Size, open)
		}
		if err != nil {
			return nil, err
		}
	}
	if files.Digest() != digestOfBase(name) {
		return nil, errors.New("its content does not match its name")
	}
	return &files.Package, nil
}
