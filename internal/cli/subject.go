package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
)

// subjectFlags choose one set, by the command's argument, or one variant.
type subjectFlags struct {
	clusterFlags
	variant string
}

func addSubjectFlags(cmd *cobra.Command) *subjectFlags {
	f := &subjectFlags{clusterFlags: addClusterFlags(cmd)}
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), cobra.NoFileCompletions
	cmd.Flags().StringVar(&f.variant, "variant", "", "the variant of this `name`, in place of a set")
	return f
}

func (f *subjectFlags) connect(args []string) (connection *cluster.Cluster, namespace string, err error) {
	if (len(args) > 0 && args[0] != "") == (f.variant != "") {
		return nil, "", errors.New("name either a set, or a variant with --variant")
	}
	return f.clusterFlags.connect()
}
