package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

const readClusterUsage = "read the packages of a live Porch"

// storeFlags let a command work on the packages in a Porch, in place of those in the folder of --repos.
type storeFlags struct {
	cluster bool
	kube    clusterFlags
}

func addStoreFlags(cmd *cobra.Command, clusterUsage string) *storeFlags {
	f := &storeFlags{kube: addRenamedClusterFlags(cmd)}
	cmd.Flags().BoolVar(&f.cluster, "cluster", false, clusterUsage)
	return f
}

var errChooseStore = errors.New("give either --repos DIR or --cluster")

// namesOneStore reports whether just one of --cluster and --repos was given.
func (f *storeFlags) namesOneStore(repos string) bool { return f.cluster != (repos != "") }

// addRenamedClusterFlags adds kubectl's flags, with its --cluster as --kube-cluster.
func addRenamedClusterFlags(cmd *cobra.Command) clusterFlags {
	holder := &cobra.Command{}
	kube := addClusterFlags(holder)
	holder.Flags().Lookup("cluster").Name = "kube-cluster"
	cmd.Flags().AddFlagSet(holder.Flags())
	return kube
}
