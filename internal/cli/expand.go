package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func newExpandCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "expand -f FILE...",
		Short: "Print the variants that the sets produce",
		Long: `Print the PackageVariants that the sets in the input produce. Selectors see the objects in the
input and the folders of --repos. If the input has any mistake, no variant is printed.`,
		Example: "  pkgvar expand -f fleet/ --repos repos/",
	}
	flags, format := addInputFlags(cmd, reposToSelectFrom), addOutputFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		found, err := flags.inspect(cmd.Context(), streams)
		switch {
		case err != nil:
			return err
		case len(found.mistakes) > 0:
			return found.mistakes
		case len(found.sets) == 0:
			fmt.Fprintln(streams.Err, "warning: the input holds no PackageVariantSet")
		}
		list := variantList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []variantManifest{}}
		for _, variant := range found.variants {
			if variant.Set != nil {
				list.Items = append(list.Items, variantManifest{variant.APIVersion, variant.Kind, variant.ObjectMeta, variant.Spec})
			}
		}
		return list.write(streams.Out, format.String())
	}
	return cmd
}

type variantList struct {
	metav1.TypeMeta `json:",inline"`
	Items           []variantManifest `json:"items"`
}

// variantManifest is a variant as a person would write it, with no status.
type variantManifest struct {
	APIVersion string                      `json:"apiVersion"`
	Kind       string                      `json:"kind"`
	Metadata   metav1.ObjectMeta           `json:"metadata"`
	Spec       v1alpha1.PackageVariantSpec `json:"spec"`
}

func (l variantList) write(w io.Writer, format string) error {
	if format == "json" {
		return writeJSON(w, l)
	}
	for _, variant := range l.Items {
		fmt.Fprintln(w, "---")
		if err := writeYAML(w, variant); err != nil {
			return err
		}
	}
	return nil
}
