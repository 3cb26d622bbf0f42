package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
)

func newStatusCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [SET]",
		Short: "Show a cluster's sets, variants and revisions, and what blocks each",
		Example: `  pkgvar status -n fleet

  # One set, for a script
  pkgvar status edge-fleet -n fleet -o json`,
	}
	flags, format := addSelectionFlags(cmd), addOutputFlag(cmd, "tree", "json")
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "look in every namespace")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selection, err := flags.selection(args)
		if err != nil {
			return err
		}
		connection, namespace, err := flags.connect()
		if err != nil {
			return err
		}
		if !*everywhere {
			selection.Namespace = namespace
		}
		status, err := connection.Status(cmd.Context(), selection)
		switch {
		case err != nil:
			return err
		case format.String() == "json":
			err = writeJSON(streams.Out, status)
		case len(status.Sets)+len(status.Variants) > 0:
			writeTree(streams.Out, status)
		case *everywhere:
			fmt.Fprintln(streams.Err, "No sets or variants found.")
		default:
			fmt.Fprintf(streams.Err, "No sets or variants found in the namespace %q.\n", namespace)
		}
		if len(status.Errors) > 0 {
			return errors.New("revisions are left out: " + strings.Join(status.Errors, "\n"))
		}
		return err
	}
	return cmd
}

// branch is one object in the tree.
type branch struct {
	title    string
	blockers []cluster.Blocker
	children []branch
}

func writeTree(w io.Writer, status cluster.Status) {
	palette := terminal.PaletteFor(w)
	for _, set := range status.Sets {
		root := branch{blockers: withBehind(set.Blockers, set.Upstream), title: fmt.Sprintf("set %s  %s  %d/%d ready, %d published",
			palette.Bold(escape.Line(set.Namespace+"/"+set.Name)), paintState(palette, set.State), set.Ready, set.Desired, set.Published)}
		for _, variant := range set.Variants {
			root.children = append(root.children, variantBranch(palette, variant.Name, variant))
		}
		root.write(w, palette, "", "")
	}
	for _, variant := range status.Variants {
		variantBranch(palette, variant.Namespace+"/"+variant.Name, variant).write(w, palette, "", "")
	}
}

func variantBranch(palette terminal.Palette, name string, variant cluster.Variant) branch {
	b := branch{blockers: withBehind(variant.Blockers, variant.Upstream), title: fmt.Sprintf("variant %s  %s", palette.Bold(escape.Line(name)), paintState(palette, variant.State))}
	if downstream := variant.Downstream; downstream != nil {
		b.title += "  " + escape.Line(downstream.Repo+"/"+downstream.Package)
	}
	if variant.Upstream != nil {
		b.title += "  from " + escape.Line(variant.Upstream.Name)
	}
	for _, revision := range variant.Revisions {
		title := escape.Line(fmt.Sprintf("revision %s  %s", revision.Name, revision.Lifecycle))
		if revision.Revision > 0 {
			title += fmt.Sprintf("  v%d", revision.Revision)
		}
		b.children = append(b.children, branch{title: title, blockers: revision.Blockers})
	}
	return b
}

// withBehind adds a line for a newer upstream. JSON has it under upstream, since it blocks nothing.
func withBehind(blockers []cluster.Blocker, upstream *v1alpha1.ResolvedUpstream) []cluster.Blocker {
	if upstream == nil || upstream.Behind == "" {
		return blockers
	}
	return append(blockers, cluster.Blocker{Reason: "Behind", Message: upstream.Behind})
}

func paintState(palette terminal.Palette, state cluster.State) string {
	switch state {
	case cluster.Ready, cluster.Published:
		return palette.Green(string(state))
	case cluster.Stalled:
		return palette.Red(string(state))
	default:
		return palette.Yellow(string(state))
	}
}

// write prints the title after lead, and everything below it after indent.
func (b branch) write(w io.Writer, palette terminal.Palette, lead, indent string) {
	fmt.Fprintln(w, lead+b.title)
	stem := "  "
	if len(b.children) > 0 {
		stem = "│ "
	}
	for _, blocker := range b.blockers {
		for line := range strings.Lines(escape.Text(blocker.String())) {
			fmt.Fprintln(w, indent+stem+palette.Yellow(strings.TrimSuffix(line, "\n")))
		}
	}
	for i, child := range b.children {
		if i == len(b.children)-1 {
			child.write(w, palette, indent+"└─ ", indent+"   ")
		} else {
			child.write(w, palette, indent+"├─ ", indent+"│  ")
		}
	}
}
