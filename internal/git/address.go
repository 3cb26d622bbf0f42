package git

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// scpAddress is [user@]host:path, which git takes for SSH.
var scpAddress = regexp.MustCompile(`^(?:[^@/]+@)?([^:/\s]+):(.*)$`)

// AddressKey returns what the ways of writing one git address have in common: the host and the path.
func AddressKey(address string) string {
	host, path := "", address
	if strings.Contains(address, "://") {
		if parsed, err := url.Parse(address); err == nil {
			host, path = parsed.Hostname(), parsed.Path
		}
	} else if parts := scpAddress.FindStringSubmatch(address); parts != nil {
		host, path = parts[1], parts[2]
	} else if absolute, err := filepath.Abs(address); err == nil {
		path = filepath.ToSlash(absolute)
	}
	return strings.TrimSuffix(strings.ToLower(host)+"/"+strings.Trim(path, "/"), ".git")
}
