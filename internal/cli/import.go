package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pkgvar/pkgvar/internal/cli/importer"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
)

var importSides = []string{string(engine.TakeLocal), string(engine.TakeUpstream)}

func newImportCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import DIR [--git URL --ref REF | --helm CHART | --from SOURCE]",
		Short: "Make a package of a release's manifests, kustomization or Helm chart",
		Long: `Import writes a release into DIR as a kpt package, and records its source in the Kptfile.
Run it again for the next release, with only the flags that change. What you have added to the package stays.

It runs your own git and helm, with your credentials, and records none of them.

Exit codes: 0 for success, 1 when --check finds a newer release, 2 for an error, 3 for a conflict.`,
		Example: `  pkgvar import repos/catalog/web --git https://git.example.com/web --path deploy --ref v1.2.0
  pkgvar import repos/catalog/web --ref v1.3.0

  pkgvar import repos/catalog/db --helm db --repo https://charts.example.com --version '^2' --values db.yaml
  pkgvar import repos/catalog/db --check`,
		Args: cobra.ExactArgs(1),
	}
	request, flags := importer.Request{Stdin: streams.In}, cmd.Flags()
	addSourceFlags(flags, &request.Source)
	flags.StringArrayVar(&request.ValuesFiles, "values", nil, "a `FILE` of values for the chart, in place of those in the package; repeatable")
	flags.BoolVar(&request.Check, "check", false, "write nothing, and exit with 1 if there is a newer release")
	flags.StringVar((*string)(&request.Take), "take", "", "the `SIDE` that settles conflicts with your changes: local, upstream")
	flags.DurationVar(&request.Limits.Timeout, "timeout", 5*time.Minute, "time limit for getting the release")
	flags.Int64Var(&request.Limits.MaxMiB, "max-download", 1024, "size limit for getting the release, in `MIB`")
	cmd.MarkFlagsMutuallyExclusive("git", "helm", "from")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("take", cobra.FixedCompletions(importSides, cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case args[0] == "":
			return errors.New("the package's folder has no name")
		case request.Take != "" && !slices.Contains(importSides, string(request.Take)):
			return fmt.Errorf("--take %q: must be local or upstream", request.Take)
		case request.Limits.Timeout <= 0 || request.Limits.MaxMiB <= 0:
			return errors.New("--timeout and --max-download must be above zero")
		}
		flags.Visit(func(flag *pflag.Flag) { request.Flags = append(request.Flags, flag.Name) })
		progress := &downloadProgress{streams: streams}
		request.Dir, request.Progress = args[0], progress.show
		result, err := importer.Import(cmd.Context(), request)
		if progress.end(); err != nil {
			return err
		}
		return reportImport(streams, request, result)
	}
	return cmd
}

func addSourceFlags(flags *pflag.FlagSet, source *importer.Source) {
	flags.StringVar(&source.Git, "git", "", "the `URL` or folder of a git repository")
	flags.StringVar(&source.Ref, "ref", "", "a tag, branch or commit, or a `REF` such as '^1.2' for the highest tag in that range")
	flags.StringVar(&source.Path, "path", "", "the `PATH` of a folder in the repository (default its root)")
	flags.BoolVar(&source.Kustomize, "kustomize", false, "build the folder as a kustomization")
	flags.StringVar(&source.Helm, "helm", "", "a `CHART`: its name, an oci:// address, or a folder")
	flags.StringVar(&source.Repo, "repo", "", "the `URL` of the chart's repository")
	flags.StringVar(&source.Version, "version", "", "the chart's `VERSION`, or a range (default the highest)")
	flags.StringVar(&source.Namespace, "namespace", "", "the `NAMESPACE` to render the chart for")
	flags.StringVar(&source.ReleaseName, "release-name", "", "the `NAME` of Helm's release (default the chart's)")
	flags.StringVar(&source.KubeVersion, "kube-version", "", "the `VERSION` of Kubernetes to render the chart for (default helm's)")
	flags.StringSliceVar(&source.APIVersions, "api-versions", nil, "`APIS` that the chart may take for served")
	flags.BoolVar(&source.PlainHTTP, "plain-http", false, "reach the chart's registry without TLS")
	flags.StringVar(&source.From, "from", "", "a `SOURCE` of YAML or JSON: a file, a URL, or - for standard input")
}

func reportImport(streams Streams, request importer.Request, result importer.Result) (outcome error) {
	action, version, lines := "imported", result.Version, result.Notes
	if result.Previous != result.Version && result.Previous != "" {
		version += ", was " + result.Previous
	}
	for _, conflict := range result.Conflicts {
		lines = append(lines, "conflict: "+conflict)
	}
	switch {
	case request.Check && result.Changed:
		action, outcome = "outdated", exitCode(ExitDifference)
		version = fmt.Sprintf("%s; an import would write %s", cmp.Or(result.Previous, "no release"), result.Version)
	case result.Held:
		action, version, outcome = "held", result.Previous+", not "+result.Version, exitCode(ExitNeedsPerson)
		lines = append(lines, "nothing was written; undo those changes, or import again with --take local or --take upstream")
	case len(result.Conflicts) > 0:
		lines = append(lines, fmt.Sprintf("the %s values were taken", request.Take))
	case !result.Changed:
		action = "unchanged"
	}
	if result.Newer != "" {
		action, outcome, lines = "outdated", exitCode(ExitDifference), append(lines, "there is a newer release: "+result.Newer)
	}
	fmt.Fprintf(streams.Out, "%-9s %s at %s\n", action, escape.Line(request.Dir), escape.Line(version))
	for _, line := range lines {
		fmt.Fprintln(streams.Out, " ", escape.Line(line))
	}
	return outcome
}

// downloadProgress keeps a counter on a terminal, and elsewhere prints a line now and then.
type downloadProgress struct {
	streams Streams
	printed time.Time
	isOpen  bool
}

func (p *downloadProgress) show(source string, bytes int64) {
	const printEvery = 5 * time.Second
	switch size := fmt.Sprintf("  %.1f MiB", float64(bytes)/(1<<20)); {
	case bytes == 0:
		fmt.Fprintln(p.streams.Err, "fetching", escape.Line(source))
	case terminal.IsTerminal(p.streams.Err):
		fmt.Fprintf(p.streams.Err, "\r%-14s", size)
		p.isOpen = true
	case time.Since(p.printed) >= printEvery:
		fmt.Fprintln(p.streams.Err, size)
	default:
		return
	}
	p.printed = time.Now()
}

func (p *downloadProgress) end() {
	if p.isOpen {
		fmt.Fprintln(p.streams.Err)
	}
}
