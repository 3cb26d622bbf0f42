package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/terminal"
)

// addFilenameFlag adds the required flag -f.
func addFilenameFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "filename", "f", nil, "a file, a folder, or - for standard input; repeatable")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	cobra.CheckErr(cmd.MarkFlagFilename("filename", "yaml", "yml", "json"))
}

// outputFormat is the value of -o.
type outputFormat struct {
	chosen  string
	allowed []string
}

// addOutputFlag adds -o, whose default is the first format.
func addOutputFlag(cmd *cobra.Command, formats ...string) *outputFormat {
	format := &outputFormat{chosen: formats[0], allowed: formats}
	cmd.Flags().VarP(format, "output", "o", "output format: "+strings.Join(formats, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return format
}

func (f *outputFormat) String() string { return f.chosen }
func (f *outputFormat) Type() string   { return "format" }

func (f *outputFormat) Set(value string) error {
	if !slices.Contains(f.allowed, value) {
		return fmt.Errorf("must be one of %s", strings.Join(f.allowed, ", "))
	}
	f.chosen = value
	return nil
}

// writeJSON prints value as indented JSON. It also escapes the control characters that JSON
// allows in a string.
func writeJSON(w io.Writer, value any) error {
	var encoded, safe bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r != '\n' && terminal.IsControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}

// count returns "1 variant" or "2 variants".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
