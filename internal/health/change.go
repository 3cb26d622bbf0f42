package health

import (
	"regexp"
	"slices"
	"time"
)

// Change is what a cluster should run.
type Change struct {
	// Commits are those of its git repository that are known to hold it.
	Commits []string
	// Earlier are commits of the repository that are known to lack it.
	Earlier []string
	// Time is when it was seen to be published, or zero.
	Time time.Time

	// inferred are commits that no revision shows, and that the agent's trail puts after the change.
	inferred []string
}

// AllCommits returns the commits that hold the change, whether known or inferred.
func (c Change) AllCommits() []string { return slices.Concat(c.Commits, c.inferred) }

// isIn reports whether an agent that is at some commits, one for each of its sources, has the change.
// An inferred commit may be of another repository, so one that is known to be earlier outweighs it.
func (c Change) isIn(commits []string) bool {
	return overlap(commits, c.Commits) || overlap(commits, c.inferred) && !overlap(commits, c.Earlier)
}

// precedes is false if the time of the change is not known.
func (c Change) precedes(at time.Time) bool { return !c.Time.IsZero() && at.After(c.Time) }

// notReached is the verdict on an agent that lacks the change.
func notReached(commits []string) Verdict {
	if len(commits) == 0 {
		return Verdict{Waiting, "reports no git commit yet"}
	}
	return verdict(Waiting, "is at commit %.8s, which is not known to hold the change", commits[0])
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(commit string) bool { return slices.Contains(b, commit) })
}

var gitCommit = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

// commitsIn finds the commits in texts such as "main@sha1:…". A branch name, a chart version and an image digest have none.
func commitsIn(texts ...string) (commits []string) {
	for _, text := range texts {
		commits = append(commits, gitCommit.FindAllString(text, -1)...)
	}
	return commits
}
