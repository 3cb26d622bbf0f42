package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

var versionInPath = regexp.MustCompile(`\bv?\d+\.\d+\.\d+(-(alpha|beta|rc)[.\d]*\d)?`)

// fromStream makes a release of a YAML or JSON stream. Its version is the one in its path, or else a digest of its content.
func fromStream(name, text string) (*release, error) {
	resources, err := split(text)
	if err != nil {
		return nil, err
	}
	if len(resources) > 1 && kpt.IsEncrypted(text) {
		return nil, errors.New("SOPS has encrypted it as a whole, so it cannot be split; import its folder with --git")
	}
	files, err := asFiles(resources)
	if err != nil {
		return nil, err
	}
	version := fmt.Sprintf("sha256:%.6x", sha256.Sum256([]byte(krm.Digest(files))))
	if found := versionInPath.FindAllString(name, -1); found != nil {
		version = found[len(found)-1]
	}
	return &release{Package: folder.Package{Files: files}, version: version}, nil
}

func fromURL(ctx context.Context, address, scratch string) (*release, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		// The parser's words may quote a part of the password.
		return nil, errors.New("it is not a valid URL")
	}
	client := http.Client{CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // After a redirect its address may be a signed one.
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answers %s", response.Status)
	}
	// The limit and the progress go by the size of the scratch folder, so the download is copied there.
	copied, err := os.Create(filepath.Join(scratch, "download"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = copied.Close() }()
	text, err := readLimited(io.TeeReader(response.Body, copied))
	if err != nil {
		return nil, err
	}
	return fromStream(request.URL.Path, text)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	switch {
	case len(earlier) >= maxRedirects:
		return fmt.Errorf("the server redirects more than %d times", maxRedirects)
	case earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirects from https to an address that is not encrypted")
	}
	next.Header.Del("Referer") // It would give the query to another host.
	return nil
}
