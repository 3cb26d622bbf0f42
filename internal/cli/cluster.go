package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
)

// clusterFlags are kubectl's flags for choosing a cluster, a user and a namespace.
type clusterFlags struct {
	kube *genericclioptions.ConfigFlags
}

func addClusterFlags(cmd *cobra.Command) clusterFlags {
	kube := genericclioptions.NewConfigFlags(true)
	kube.CacheDir = nil // discovery is not cached, so the flag would do nothing
	kube.AddFlags(cmd.Flags())
	return clusterFlags{kube: kube}
}

// restConfig returns the chosen cluster, and the namespace of --namespace or else of the context.
func (f clusterFlags) restConfig() (config *rest.Config, namespace string, err error) {
	if config, err = f.kube.ToRESTConfig(); err != nil {
		return nil, "", fmt.Errorf("load the kubeconfig: %w", err)
	}
	if namespace, _, err = f.kube.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, "", fmt.Errorf("load the kubeconfig: %w", err)
	}
	// client-go's default of five requests a second is too slow for a fleet.
	config.QPS = -1
	// The default handlers would log a server's warnings unescaped.
	config.WarningHandler = rest.NoWarnings{}
	return config, namespace, nil
}

func (f clusterFlags) connect() (connection *cluster.Cluster, namespace string, err error) {
	config, namespace, err := f.restConfig()
	if err != nil {
		return nil, "", err
	}
	connection, err = cluster.Connect(config)
	return connection, namespace, err
}
