package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// selectionFlags choose variants in a cluster. The command's one argument is a set's name.
type selectionFlags struct {
	clusterFlags
	choice choiceFlags
	cmd    *cobra.Command
}

func addSelectionFlags(cmd *cobra.Command) *selectionFlags {
	f := &selectionFlags{clusterFlags: addClusterFlags(cmd), cmd: cmd}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	f.choice.addTo(cmd)
	cmd.SetFlagErrorFunc(refuseFolderFlags)
	return f
}

// refuseFolderFlags answers somebody who has taken a cluster's command for one of those on folders.
func refuseFolderFlags(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && slices.Contains([]string{"f", "filename", "repos"}, unknown.GetSpecifiedName()) {
		return fmt.Errorf("%s needs a cluster with Porch, and reads no files; in folders, pkgvar diff shows what is pending, "+
			"and git approves and reverts what pkgvar build writes", cmd.CommandPath())
	}
	return cmd.Root().FlagErrorFunc()(cmd, err)
}

func (f *selectionFlags) selection(args []string) (cluster.Selection, error) {
	choice, err := f.choice.parse()
	if err != nil {
		return cluster.Selection{}, err
	}
	selection := cluster.Selection{Variants: choice.Variants, Wave: choice.Wave, Labels: choice.Labels, Warn: func(message string) {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "warning:", escape.Text(message))
	}}
	if choice.Set != nil {
		// An empty name would choose the whole namespace.
		if *choice.Set == "" || len(args) > 0 {
			return cluster.Selection{}, errors.New("--set: on a cluster, name one set")
		}
		selection.Set = *choice.Set
	}
	if len(args) > 0 {
		selection.Set = args[0]
	}
	return selection, nil
}
