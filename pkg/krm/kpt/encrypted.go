package kpt

import (
	"regexp"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

// sopsMAC is how SOPS stores its MAC in YAML, JSON, INI and dotenv files.
var sopsMAC = regexp.MustCompile(`(?m)(^|[\s,{"_])mac"?\s*[:=]\s*["']?ENC\[AES256_GCM,`)

// sopsSection starts what SOPS notes of a file, unless that file is only quoted inside another.
var sopsSection = regexp.MustCompile(`(?m)^(sops:|\[sops\]|sops_mac=)|(^|[,{])\s*"sops"\s*:\s*\{`)

// IsEncrypted reports whether SOPS has encrypted a file. Its MAC covers every value, so no byte of it may change.
func IsEncrypted(text string) bool {
	return strings.Contains(text, "ENC[AES256_GCM,") && sopsSection.MatchString(charset.Body(text)) && sopsMAC.MatchString(text)
}
