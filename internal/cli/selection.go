package cli

import (
	"fmt"

	"github.com/spf13/cobra"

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
	return f
}

func (f *selectionFlags) selection(args []string) (cluster.Selection, error) {
	choice, err := f.choice.parse()
	if err != nil {
		return cluster.Selection{}, err
	}
	selection := cluster.Selection{Variants: choice.Variants, Wave: choice.Wave, Labels: choice.Labels, Warn: func(message string) {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "warning:", escape.Text(message))
	}}
	if len(args) > 0 {
		selection.Set = args[0]
	}
	return selection, nil
}

func (f *selectionFlags) connect() (connection *cluster.Cluster, namespace string, err error) {
	config, namespace, err := f.restConfig()
	if err != nil {
		return nil, "", err
	}
	connection, err = cluster.Connect(config)
	return connection, namespace, err
}
