package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/krmfn"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
)

func newFnCommand(streams Streams) *cobra.Command {
	var paths []string
	cmd := &cobra.Command{
		Use:   "fn",
		Short: "Apply a variant's changes as a KRM function",
		Long: `Read a ResourceList whose functionConfig is a PackageVariant, apply the variant's changes to
its items, and print it. Objects to inject come from -f, or else from the items.`,
		Example: `  kpt fn eval edge/app --exec "pkgvar fn -f site.yaml" --fn-config variant.yaml`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if slices.Contains(paths, "-") {
				return errors.New("-f -: standard input carries the ResourceList")
			}
			objects := manifests.Read(paths, nil)
			if err := objects.Unreadable.Err(); err != nil {
				return err
			}
			return krmfn.Run(streams.In, streams.Out, objects)
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "filename", "f", nil, "a file or folder of objects to inject; repeatable")
	return cmd
}
