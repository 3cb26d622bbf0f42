package git

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
)

// AddressKey returns what the ways of writing one git address have in common: the host and the path.
func AddressKey(address string) string {
	if endpoint, err := transport.NewEndpoint(address); err == nil {
		address = strings.ToLower(endpoint.Host) + "/" + strings.Trim(endpoint.Path, "/")
	}
	return strings.TrimSuffix(address, ".git")
}
