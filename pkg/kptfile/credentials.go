package kptfile

import (
	"regexp"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var (
	// userInfo ends at the last @ of the host's part, since people do not escape one in a password.
	userInfo = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*://)([^/]*)@`)
	// userInfoInText finds the same in the addresses that a message quotes.
	userInfoInText = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://[^/\s]*@`)
)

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
	case password != "":
		return scheme + rest, parts[2]
	case user == "git" || strings.Contains(rest, "/"+user+"/"):
		// Azure DevOps and Bitbucket give out addresses with the owner's name, which the path shows anyway.
		return scheme + rest, ""
	}
	return scheme + rest, user
}

// HideCredentials returns a message without the credentials of the addresses in it.
func HideCredentials(message string) string {
	return userInfoInText.ReplaceAllStringFunc(message, func(start string) string {
		public, _ := CutCredentials(start)
		return public
	})
}

// WithoutCredentials returns the lock as it may be stored and shown.
func (l Lock) WithoutCredentials() Lock {
	l.Repo, _ = CutCredentials(l.Repo)
	return l
}

// WithoutCredentials returns a package whose root Kptfile has no credentials in upstream and upstreamLock, where Porch,
// kpt and earlier releases write them, and whether it had any. It does not change files.
func WithoutCredentials(files krm.Files) (_ krm.Files, hadAny bool) {
	text, err := removeCredentials(files[krm.KptfileName])
	if err != nil || text == files[krm.KptfileName] {
		return files, false // Whoever parses a broken Kptfile reports it.
	}
	files = files.Clone()
	files[krm.KptfileName] = text
	return files, true
}

func removeCredentials(text string) (string, error) {
	if !strings.Contains(text, "@") {
		return text, nil
	}
	return edit(text, func(e editor) error {
		for _, section := range []string{upstreamKey, lockKey} {
			path := []string{section, gitKey, "repo"}
			if public, secret := CutCredentials(yamlnode.Text(e.file.Get(e.doc), path...)); secret != "" {
				if err := e.file.Set(e.doc, path, yamledit.String(public)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
