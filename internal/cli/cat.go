package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/deploy"
	"github.com/pkgvar/pkgvar/internal/escape"
)

func newCatCommand(streams Streams) *cobra.Command {
	var skipEncrypted bool
	cmd := &cobra.Command{
		Use:   "cat DIR...",
		Short: "Print what a delivery agent would apply from a package or a site",
		Long: `Cat prints the resources of each folder as one YAML stream, without local config and pkgvar's annotations.
A kustomization is built, as by kubectl -k. Any other folder is searched for resources.

The output is for applying, so it has the values of Secrets. If a folder fails, nothing is printed.
A resource that SOPS has encrypted is an error, since kubectl apply --prune would delete one that is left out.`,
		Example: `  pkgvar cat repos/berlin | kubectl diff -f -
  pkgvar cat --skip-encrypted repos/*/web | kubeconform`,
		Args: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New("give the folder of a package or a site: pkgvar cat DIR [DIR...]")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			var documents []string
			for _, dir := range dirs {
				applied, err := deploy.Read(dir)
				if err = errors.Join(err, cmd.Context().Err()); err != nil {
					return fmt.Errorf("%s: %w", dir, err)
				}
				if len(applied.Encrypted) > 0 && !skipEncrypted {
					return fmt.Errorf("%s: SOPS has encrypted %s; decrypt a copy of the folder, or give --skip-encrypted to print the rest, but never prune by that",
						dir, strings.Join(applied.Encrypted, ", "))
				}
				for _, name := range applied.Encrypted {
					fmt.Fprintln(streams.Err, escape.Line(fmt.Sprintf("warning: %s: left out %s, which SOPS has encrypted", dir, name)))
				}
				documents = append(documents, applied.Documents...)
			}
			fmt.Fprint(streams.Out, strings.Join(documents, "---\n"))
			return nil
		},
	}
	cmd.Flags().BoolVar(&skipEncrypted, "skip-encrypted", false, "leave out resources that SOPS has encrypted, with a warning")
	return cmd
}
