package cli

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// branch is one object in the tree.
type branch struct {
	title    string
	blockers []cluster.Blocker
	children []branch
}

func writeTree(w io.Writer, status cluster.Status) {
	palette := terminal.PaletteFor(w)
	for _, set := range status.Sets {
		root := branch{blockers: withBehind(withoutConflicts(set.Blockers), set.Upstream), title: fmt.Sprintf("set %s  %s  %d/%d ready, %d published",
			palette.Bold(escape.Line(set.Namespace+"/"+set.Name)), paintState(palette, set.State), set.Ready, set.Desired, set.Published)}
		if release := set.Release; release != nil {
			root.title += escape.Line(fmt.Sprintf("  release %d %s", release.Number, release.State))
		}
		for _, override := range set.UnmatchedOverrides {
			root.blockers = append(root.blockers, cluster.Blocker{Reason: "UnmatchedOverride", Message: override + " matches no target"})
		}
		byWave := map[int][]branch{}
		for _, variant := range set.Variants {
			wave := variant.Wave
			if !slices.ContainsFunc(set.Waves, func(w cluster.Wave) bool { return w.Number == wave }) {
				wave = 0
			}
			byWave[wave] = append(byWave[wave], variantBranch(palette, variant.Name, variant))
		}
		for _, wave := range set.Waves {
			root.children = append(root.children, branch{title: waveTitle(palette, wave), children: byWave[wave.Number]})
		}
		root.children = append(root.children, byWave[0]...)
		root.write(w, palette, "", "")
	}
	for _, variant := range status.Variants {
		variantBranch(palette, variant.Namespace+"/"+variant.Name, variant).write(w, palette, "", "")
	}
	for _, deletion := range status.AwaitingDeletion {
		b := deletionBranch(palette, deletion)
		b.blockers = []cluster.Blocker{{Reason: "DeletionProposed", Message: "its variant has gone; to delete it, run: pkgvar approve --deletions -n " + deletion.Namespace}}
		b.write(w, palette, "", "")
	}
}

func deletionBranch(palette terminal.Palette, deletion cluster.Deletion) branch {
	name := deletion.Namespace + "/" + deletion.Repo + "/" + deletion.Package
	return branch{title: "package " + palette.Bold(escape.Line(name)), children: revisionBranches(deletion.Revisions)}
}

func waveTitle(palette terminal.Palette, wave cluster.Wave) string {
	title := fmt.Sprintf("wave %d  %s  %d/%d updated, %d published", wave.Number, paintState(palette, wave.State), wave.Updated, wave.Desired, wave.Published)
	if wave.Healthy != nil {
		title += fmt.Sprintf(", %d healthy", *wave.Healthy)
	}
	if wave.Failing > 0 {
		title += fmt.Sprintf(", %d failing", wave.Failing)
	}
	if end := wave.SoakEndsAt; end != nil {
		title += fmt.Sprintf("  soak ends in %s, at %s", max(time.Until(end.Time), 0).Round(time.Second), end.Local().Format(time.DateTime))
	}
	return title
}

func variantBranch(palette terminal.Palette, name string, variant cluster.Variant) branch {
	b := branch{blockers: withBehind(variant.Blockers, variant.Upstream), title: fmt.Sprintf("variant %s  %s", palette.Bold(escape.Line(name)), paintState(palette, variant.State))}
	if downstream := variant.Downstream; downstream != nil {
		b.title += "  " + escape.Line(downstream.Repo+"/"+downstream.Package)
	}
	if variant.Upstream != nil {
		b.title += "  from " + escape.Line(variant.Upstream.Name)
	}
	if variant.Runs != "" {
		b.title += "  runs " + escape.Line(variant.Runs)
	}
	if variant.Notice != "" {
		b.blockers = append(b.blockers, cluster.Blocker{Reason: v1alpha1.ConditionNotice, Message: variant.Notice})
	}
	b.children = revisionBranches(variant.Revisions)
	if slices.ContainsFunc(b.blockers, func(blocker cluster.Blocker) bool { return blocker.Reason == v1alpha1.ReasonMergeConflict }) {
		b.blockers = slices.Compact(slices.Clone(b.blockers))
		for i := range b.children {
			b.children[i].blockers = withoutConflicts(b.children[i].blockers)
		}
	}
	return b
}

// conflictLists match a message up to where it lists conflicts: that of a variant, which its set repeats, and that of the gate.
var conflictLists = regexp.MustCompile(`(?s)^(.*?(?:merge conflicts wait for a person|` + regexp.QuoteMeta(v1alpha1.MergeConflictGate) + ` is False)).*`)

// withoutConflicts cuts the lists of conflicts from blockers, for where the variant's own line shows them.
func withoutConflicts(blockers []cluster.Blocker) []cluster.Blocker {
	blockers = slices.Clone(blockers)
	for i := range blockers {
		blockers[i].Message = conflictLists.ReplaceAllString(blockers[i].Message, "$1")
	}
	return blockers
}

func revisionBranches(revisions []cluster.Revision) (branches []branch) {
	for _, revision := range revisions {
		title := escape.Line(fmt.Sprintf("revision %s  %s", revision.Name, revision.Lifecycle))
		if revision.Revision > 0 {
			title += fmt.Sprintf("  v%d", revision.Revision)
		}
		if revision.ImportedVersion != "" {
			title += "  imported from " + escape.Line(revision.ImportedVersion)
		}
		branches = append(branches, branch{title: title, blockers: revision.Blockers})
	}
	return branches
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
	case cluster.Ready, cluster.Published, cluster.Done:
		return palette.Green(string(state))
	case cluster.Stalled, cluster.Halted:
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
