package kptfile

import (
	"regexp"
	"strings"
)

// userInfo ends at the last @ of the host's part, since people do not escape one in a password.
var userInfo = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*://)([^/]*)@`)

// CutCredentials returns a git address without its credentials, and their secret part. Over HTTP a user's name
// goes too, since it may be a token. Over SSH it stays, since it is a part of the address.
func CutCredentials(address string) (public, secret string) {
	parts := userInfo.FindStringSubmatch(address)
	if parts == nil {
		return address, ""
	}
	scheme, rest := parts[1], address[len(parts[0]):]
	user, password, _ := strings.Cut(parts[2], ":")
	switch {
	case strings.Contains(strings.ToLower(scheme), "ssh"):
		return scheme + user + "@" + rest, password
	case password == "":
		return scheme + rest, user
	}
	return scheme + rest, parts[2]
}

// WithoutCredentials returns the lock as it may be stored and shown.
func (l Lock) WithoutCredentials() Lock {
	l.Repo, _ = CutCredentials(l.Repo)
	return l
}
