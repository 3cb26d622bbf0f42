package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/cluster"
)

// connectToChosen is for the commands that publish, which never take no choice for everything.
func (f *selectionFlags) connectToChosen(args []string, demand string) (connection *cluster.Cluster, selection cluster.Selection, err error) {
	if selection, err = f.selection(args); err != nil {
		return nil, selection, err
	}
	if selection.Set == "" && !selection.NarrowsVariants() {
		return nil, selection, errors.New(demand + ": a set's name, --wave N, -l SELECTOR or --variant NAME")
	}
	connection, selection.Namespace, err = f.connect()
	return connection, selection, err
}

func errNoVariantMatches(selection cluster.Selection) error {
	return fmt.Errorf("no variant in the namespace %q matches", selection.Namespace)
}

// ask returns nil only for a yes. The outcome of a yes is a word such as "published".
func ask(streams Streams, yes bool, question, outcome string) error {
	// An empty write reports any earlier failure. Nobody can agree to what they were not shown.
	if _, err := streams.Out.Write(nil); err != nil || yes {
		return err
	}
	fmt.Fprint(streams.Err, question, " [y/N] ")
	line, err := bufio.NewReader(streams.In).ReadString('\n')
	switch answer := strings.ToLower(strings.TrimSpace(line)); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case answer == "y" || answer == "yes":
		return nil
	case line == "":
		fmt.Fprintln(streams.Err)
		return fmt.Errorf("no answer, so nothing was %s; give --yes to go ahead without asking", outcome)
	}
	fmt.Fprintf(streams.Out, "Nothing was %s.\n", outcome)
	return exitCode(ExitDifference)
}
