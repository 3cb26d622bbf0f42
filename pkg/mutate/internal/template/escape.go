package template

import "strings"

// Escape returns a template that gives text whatever the variables are.
func Escape(text string) string { return strings.ReplaceAll(text, "{{", escapedBraces) }
