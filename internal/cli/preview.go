package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/folder"
)

// previewFlags are the flags of the commands that read packages in folders or in a cluster, and write nothing.
type previewFlags struct {
	*fleetFlags
	*storeFlags
	format *outputFormat
}

func addPreviewFlags(cmd *cobra.Command, fleet *fleetFlags, moreFormats ...string) *previewFlags {
	formats := append([]string{"text", "json", "markdown"}, moreFormats...)
	return &previewFlags{fleetFlags: fleet, storeFlags: addStoreFlags(cmd, readClusterUsage), format: addOutputFlag(cmd, formats...)}
}

func (f *previewFlags) compute(ctx context.Context, streams Streams, adjust func(fleet.Options) fleet.Options, report func(fleet.Result, int)) error {
	if !f.namesOneStore(f.repos) {
		return errChooseStore
	}
	inputs, options, err := f.load(streams)
	if err != nil {
		return err
	}
	options = adjust(options)
	options.Report = report
	if !f.cluster {
		return fleet.Build(ctx, inputs, f.repos, folder.ReadOnly, options)
	}
	config, namespace, err := f.kube.restConfig()
	if err != nil {
		return err
	}
	return fleet.Preview(ctx, inputs, config, namespace, options)
}
