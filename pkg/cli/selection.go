package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
)

// selectionFlags choose variants in a cluster. The command's one argument is a set's name.
type selectionFlags struct {
	clusterFlags
	selector string
	variants []string
}

func addSelectionFlags(cmd *cobra.Command) *selectionFlags {
	f := &selectionFlags{clusterFlags: addClusterFlags(cmd)}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "only the variants whose labels, or spec.labels, match this `SELECTOR`")
	cmd.Flags().StringArrayVar(&f.variants, "variant", nil, "only the variant with this `NAME`; repeatable")
	return f
}

func (f *selectionFlags) selection(args []string) (cluster.Selection, error) {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return cluster.Selection{}, fmt.Errorf("--selector: %w", err)
	}
	selection := cluster.Selection{Variants: f.variants, Labels: selector}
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
