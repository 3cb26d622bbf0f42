package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

type mutateCommand struct {
	Streams
	paths       []string
	variant     string
	check, diff bool
}

func newMutateCommand(streams Streams) *cobra.Command {
	c := &mutateCommand{Streams: streams}
	cmd := &cobra.Command{
		Use:   "mutate -f FILE... DIR",
		Short: "Apply a variant's changes to a package folder",
		Long: `Apply a PackageVariant's changes to the package in DIR, in place and all or nothing.
The files hold the variant and any objects to inject. The pipeline is edited, not run.`,
		Example: `  pkgvar mutate -f variant.yaml -f site.yaml edge/app

  # Exit with 1 if the package lacks any of the changes
  pkgvar mutate -f variant.yaml edge/app --check --diff`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give the package's folder: pkgvar mutate -f FILE... DIR")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			// A shell expands "-f *.yaml DIR" to several files after one flag.
			last := len(args) - 1
			c.paths = append(c.paths, args[:last]...)
			return c.run(cmd.Context(), args[last])
		},
	}
	addFilenameFlag(cmd, &c.paths)
	cmd.Flags().BoolVar(&c.check, "check", false, "write nothing, and exit with 1 if anything would change")
	cmd.Flags().BoolVar(&c.diff, "diff", false, "also show the changes as a unified diff")
	cmd.Flags().StringVar(&c.variant, "variant", "", "the `NAME` or NAMESPACE/NAME of the variant, when the files hold several")
	return cmd
}

func (c *mutateCommand) run(ctx context.Context, dir string) error {
	inputs, err := manifests.Load(c.paths, c.In)
	if err != nil {
		return err
	}
	variant, err := c.choose(inputs.Variants)
	if err != nil {
		return err
	}
	access := folder.ReadWrite
	if c.check {
		access = folder.ReadOnly
	}
	folder, err := folder.OpenFolder(dir, access)
	if err != nil {
		return err
	}
	defer folder.Close()

	before := folder.Files()
	result, err := applyInPlace(before, variant.PackageVariant, inputs.Sources(variant.Namespace))
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(result.Changes) > 0 && !c.check {
		if err := folder.Write(result.Files); err != nil {
			return err
		}
	}
	c.report(dir, result.Changes)
	if c.diff {
		textdiff.Write(c.Out, terminal.PaletteFor(c.Out), "", textdiff.Compare(before, result.Files)...)
	}
	if len(result.Changes) > 0 && c.check {
		return exitCode(ExitDifference)
	}
	return nil
}

// applyInPlace does not fail on patches that a build has applied already, such as one that deletes.
func applyInPlace(files krm.Files, variant *v1alpha1.PackageVariant, sources mutate.Sources) (mutate.Result, error) {
	result, err := mutate.Apply(files, variant, sources)
	if err == nil || !wasBuiltWithOverlay(files, variant, sources) {
		return result, err
	}
	unpatched := *variant
	unpatched.Spec.Patches, unpatched.Spec.Images = nil, nil
	return mutate.Apply(files, &unpatched, sources)
}

// wasBuiltWithOverlay reports whether a package's record has exactly the variant's patches and images.
func wasBuiltWithOverlay(files krm.Files, variant *v1alpha1.PackageVariant, sources mutate.Sources) bool {
	parsed, err := kptfile.Of(files)
	if err != nil {
		return false
	}
	now, err := mutate.Result{WithBookkeeping: files}.WithOverlay(variant, sources)
	if err != nil {
		return false
	}
	built, err := record.Read(files, parsed, func() mutate.Applied { return now.Applied })
	return err == nil && built != nil && built.Applied != nil && record.SameApplied(now.Applied, mutate.Applied{Overlay: built.Applied.Overlay})
}

func (c *mutateCommand) choose(variants []*manifests.Variant) (*manifests.Variant, error) {
	if len(variants) == 0 {
		return nil, fmt.Errorf("%s: no PackageVariant; for a set, pipe 'pkgvar expand' into '-f -'", strings.Join(c.paths, ", "))
	}
	chosen := slices.DeleteFunc(slices.Clone(variants), func(v *manifests.Variant) bool {
		return c.variant != "" && c.variant != v.Name && c.variant != manifests.ID(v)
	})
	if len(chosen) == 1 {
		return chosen[0], nil
	}
	const listed = 10
	var choices strings.Builder
	for _, v := range variants[:min(len(variants), listed)] {
		fmt.Fprintf(&choices, "\n  %s (%s)", manifests.ID(v), v.Position)
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("none of the %s in the files is named %q:%s", count(len(variants), "variant"), c.variant, &choices)
	}
	return nil, fmt.Errorf("the files hold %d variants; choose one with --variant:%s", len(variants), &choices)
}

func (c *mutateCommand) report(dir string, changes []string) {
	switch dir = escape.Line(dir); {
	case len(changes) == 0:
		fmt.Fprintf(c.Out, "%s: no changes\n", dir)
	case c.check:
		fmt.Fprintf(c.Out, "%s: %s needed\n", dir, count(len(changes), "change"))
	default:
		fmt.Fprintf(c.Out, "%s: %s made\n", dir, count(len(changes), "change"))
	}
	for _, change := range changes {
		fmt.Fprintf(c.Out, "  %s\n", escape.Line(change))
	}
}
