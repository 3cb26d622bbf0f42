package render

import "strings"

const (
	catalogPrefix = "ghcr.io/kptdev/krm-functions-catalog/"
	// formerCatalogPrefix is where the catalog published the same images before it moved.
	formerCatalogPrefix = "gcr.io/kpt-fn/"
)

// image is a function's image. The catalog's images have their bare name, wherever they are hosted.
type image struct {
	name    string
	version string // the tag or digest with its ":" or "@", or empty
}

func parseImage(reference string) image {
	name, version := splitImage(reference)
	for _, prefix := range []string{catalogPrefix, formerCatalogPrefix} {
		if bare, ok := strings.CutPrefix(name, prefix); ok && !strings.Contains(bare, "/") {
			name = bare
		}
	}
	return image{name: name, version: version}
}

func splitImage(reference string) (name, version string) {
	// A colon before the last slash belongs to the registry's port.
	start := strings.LastIndex(reference, "/") + 1
	if i := strings.IndexAny(reference[start:], ":@"); i >= 0 {
		return reference[:start+i], reference[start+i:]
	}
	return reference, ""
}

// pullable returns the reference as a container engine needs it: to kpt, a bare name is the catalog's.
func pullable(reference string) string {
	if strings.Contains(reference, "/") {
		return reference
	}
	return catalogPrefix + reference
}
