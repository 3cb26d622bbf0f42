package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/folder"
)

var sides = []string{string(engine.TakeLocal), string(engine.TakeUpstream), string(engine.TakeCurrent)}

type resolveCommand struct {
	Streams
	*storeFlags
	flags     *fleetFlags
	selection *selectionFlags
	yes       bool
	take      string
	only      conflictFilter
}

// resolveRun goes over the chosen packages once. With no decisions it only reads.
type resolveRun func(decisions fleet.Decisions, report func(fleet.Result, int)) error

func newResolveCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resolve (-f FILE... --repos DIR | --cluster) [--take local|upstream|current]",
		Short: "List merge conflicts, and settle them",
		Long: `Resolve lists the open merge conflicts, and one that many packages share once. With --take it
settles them with the local value, with upstream's, or with the files as you have corrected them.
In a terminal with no --take, it asks for each. A package's gate lifts with its last conflict.

In a folder it builds each package that it settles, also one that --strict has held.

Exit codes: 0 if there is no conflict or the chosen ones are settled, 1 if it only lists some or
you decline, 2 for an error.`,
		Example: `  pkgvar resolve -f fleet/ --repos repos/

  # Every site keeps its own number of replicas
  pkgvar resolve -f fleet/ --repos repos/ --take local --field spec.replicas

  # One draft in a cluster takes upstream's values
  pkgvar resolve --cluster -n fleet --variant web-lima --take upstream`,
	}
	c := &resolveCommand{Streams: streams, flags: &fleetFlags{inputFlags: addInputFlags(cmd, reposUsage), render: addRenderFlags(cmd)}}
	c.storeFlags = addStoreFlags(cmd, "settle the drafts of a live Porch")
	c.selection = &selectionFlags{clusterFlags: c.kube, cmd: cmd}
	c.flags.addRecursive(cmd)
	c.flags.choice.addTo(cmd)
	flags := cmd.Flags()
	// A cluster has its own variants.
	delete(flags.Lookup("filename").Annotations, cobra.BashCompOneRequiredFlag)
	flags.StringVar(&c.take, "take", "", "the `SIDE` that settles the conflicts: "+strings.Join(sides, ", "))
	flags.StringVar(&c.only.file, "file", "", "only the conflicts in the file or folder at this `PATH` in the package")
	flags.StringVar(&c.only.resource, "resource", "", "only the conflicts in this `RESOURCE`: NAME, KIND or KIND/NAME")
	flags.StringVar(&c.only.field, "field", "", "only the conflicts at or below this `FIELD`, such as spec.replicas")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("take", cobra.FixedCompletions(sides, cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) }
	return cmd
}

func (c *resolveCommand) run(ctx context.Context) error {
	switch {
	case !c.namesOneStore(c.flags.repos):
		return errChooseStore
	case !c.cluster && len(c.flags.paths) == 0:
		return errors.New("--repos needs the variants: give -f FILE")
	case c.take != "" && !slices.Contains(sides, c.take):
		return fmt.Errorf("--take must be one of %s", strings.Join(sides, ", "))
	}
	visit, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	var shared sharedConflicts
	progress, open := newProgress(c.Streams), 0
	err = visit(nil, func(result fleet.Result, total int) {
		open += len(result.Open)
		shared.add(result, c.only)
		if result.Action == fleet.Failed || result.Action == fleet.Suspended {
			progress.print(result)
		}
		progress.advance(result, total)
	})
	switch progress.erase(); {
	case err != nil:
		return err
	case len(shared) == 0 && open > 0:
		return fmt.Errorf("--file, --resource and --field match none of %s", count(open, "open conflict"))
	case len(shared) == 0:
		if progress.actions[fleet.Failed] == 0 {
			fmt.Fprintln(c.Out, "No open conflicts found.")
		}
		return progress.outcome(nil, false)
	}
	decisions, err := c.decide(shared)
	if err != nil || len(decisions) == 0 {
		return progress.outcome(err, true)
	}
	return progress.outcome(c.settle(visit, decisions), false)
}

func (c *resolveCommand) prepare(ctx context.Context) (resolveRun, error) {
	inputs, options, err := c.flags.load(c.Streams)
	if err != nil {
		return nil, err
	}
	if c.cluster && len(c.flags.paths) == 0 {
		if inputs, err = c.conflictedInCluster(ctx); inputs == nil {
			return func(fleet.Decisions, func(fleet.Result, int)) error { return nil }, err
		}
		options.Choice = fleet.Choice{}
	}
	return func(decisions fleet.Decisions, report func(fleet.Result, int)) error {
		options := options.ForResolve(decisions)
		options.Report = report
		switch {
		case !c.cluster && decisions == nil:
			return fleet.Build(ctx, inputs, c.flags.repos, folder.ReadOnly, options)
		case !c.cluster:
			return fleet.Build(ctx, inputs, c.flags.repos, folder.ReadWrite, options)
		}
		config, namespace, err := c.selection.restConfig()
		if err != nil {
			return err
		}
		return fleet.Preview(ctx, inputs, config, namespace, options)
	}, nil
}

// conflictedInCluster returns as input the chosen variants that have conflicts, or nil if none has.
func (c *resolveCommand) conflictedInCluster(ctx context.Context) (*manifests.Inputs, error) {
	c.selection.choice = c.flags.choice
	selection, err := c.selection.selection(nil)
	if err != nil {
		return nil, err
	}
	connection, namespace, err := c.selection.connect()
	if err != nil {
		return nil, err
	}
	selection.Namespace = namespace
	variants, err := connection.Conflicted(ctx, selection)
	if len(variants) == 0 {
		return nil, err
	}
	exported, err := json.Marshal(variants)
	if err != nil {
		return nil, err
	}
	return manifests.Read([]string{"-"}, bytes.NewReader(exported)), nil
}

// decide shows the conflicts, and returns what the person wants done.
func (c *resolveCommand) decide(shared sharedConflicts) (fleet.Decisions, error) {
	in, _ := c.In.(interruptible)
	if c.take == "" && !c.yes && terminal.IsTerminal(in.in) && terminal.IsTerminal(c.Out) {
		return askForEach(c.Streams, shared)
	}
	decisions := fleet.Decisions{}
	for _, conflict := range shared {
		conflict.write(c.Out)
		conflict.decide(decisions, engine.Side(c.take))
	}
	if c.take == "" {
		fmt.Fprintln(c.Out, "Settle them with pkgvar resolve --take local, upstream or current.")
		return nil, nil
	}
	question := fmt.Sprintf("Take %s for %s in %s?", c.take, count(len(shared), "conflict"), count(len(decisions), "package"))
	return decisions, ask(c.Streams, c.yes, question, "settled")
}

func askForEach(streams Streams, shared sharedConflicts) (fleet.Decisions, error) {
	decisions, answers := fleet.Decisions{}, bufio.NewScanner(streams.In)
	for _, conflict := range shared {
		conflict.write(streams.Out)
		for {
			fmt.Fprint(streams.Err, "Take [l]ocal, [u]pstream or [c]urrent, or [s]kip? ")
			if !answers.Scan() {
				return nil, errors.Join(errors.New("no answer, so nothing was settled"), answers.Err())
			}
			answer := strings.ToLower(strings.TrimSpace(answers.Text()))
			if strings.HasPrefix("skip", answer) { //nolint:gocritic // An answer may be abbreviated.
				break
			}
			if at := slices.IndexFunc(sides, func(side string) bool { return strings.HasPrefix(side, answer) }); at >= 0 {
				conflict.decide(decisions, engine.Side(sides[at]))
				break
			}
		}
	}
	return decisions, nil
}

func (c *resolveCommand) settle(visit resolveRun, decisions fleet.Decisions) error {
	progress := newProgress(c.Streams)
	err := visit(decisions, func(result fleet.Result, total int) {
		if decisions[result.Target] == nil {
			return
		}
		if progress.erase(); result.Action == fleet.Failed {
			progress.print(result)
		} else {
			writeSettled(c.Out, result)
		}
		progress.advance(result, total)
	})
	progress.erase()
	return progress.outcome(err, false)
}

func writeSettled(w io.Writer, result fleet.Result) {
	fmt.Fprintf(w, "%s %s: %s, %d left\n", terminal.PaletteFor(w).Green("settled"), escape.Line(result.Target), count(result.Settled, "conflict"), len(result.Open))
	for _, note := range result.Notes {
		fmt.Fprintln(w, " ", escape.Line(note))
	}
}
