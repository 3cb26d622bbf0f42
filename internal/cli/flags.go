package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// addFilenameFlag adds the required flag -f.
func addFilenameFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "filename", "f", nil, "a file, a folder, or - for standard input; repeatable")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	cobra.CheckErr(cmd.MarkFlagFilename("filename", "yaml", "yml", "json"))
}

// moreFiles takes a command's arguments as further values of -f, as a shell makes of "-f *.yaml".
func moreFiles(paths *[]string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		*paths = append(*paths, args...)
		return nil
	}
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
