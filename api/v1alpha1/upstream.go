package v1alpha1

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// The values of track that are no range.
const (
	// TrackLatest makes a variant follow the highest published revision of its upstream.
	TrackLatest = "latest"
	// TrackHead makes it follow the branch of the upstream's Repository.
	TrackHead = "head"
)

// Upstream names the package revision that a variant derives from.
type Upstream struct {
	// Repo is the name of a Repository in the variant's namespace.
	Repo string `json:"repo,omitempty"`
	// Package is the package's path in that repository.
	Package string `json:"package,omitempty"`
	// Revision is a published revision (3, "3" or "v3"), or -1 for the branch head, which is
	// also the default. Any other string is a workspace name.
	Revision *Revision `json:"revision,omitempty"`
	// WorkspaceName names the revision by its workspace. It wins over revision.
	WorkspaceName string `json:"workspaceName,omitempty"`
	// Track follows the upstream: "latest" for its highest revision, "head" for the Repository's branch,
	// or a semver range over workspace names. It excludes revision and workspaceName.
	Track string `json:"track,omitempty"`
	// Commit pins the package as it is at a git commit, given in full. It excludes revision, workspaceName and track.
	Commit string `json:"commit,omitempty"`
}

// Revision is an integer or a string, kept as the user wrote it.
// Porch's CRD accepts integers that IntOrString's 32 bits cannot hold.
//
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Type=""
type Revision struct {
	// Text is the string, or the integer's digits.
	Text string `json:"-"`
	// IsInteger is true when the user wrote an integer.
	IsInteger bool `json:"-"`
}

// RevisionNumber returns the Revision for an integer.
func RevisionNumber(n int64) *Revision {
	return &Revision{Text: strconv.FormatInt(n, 10), IsInteger: true}
}

// Number returns the revision number that r stands for, or false if r is a workspace name.
// A nil, empty or zero Revision is the branch head, -1.
func (r *Revision) Number() (int64, bool) {
	if r == nil || r.Text == "" || (r.IsInteger && r.Text == "0") {
		return -1, true
	}
	digits, prefixed := strings.CutPrefix(r.Text, "v")
	n, err := strconv.ParseInt(digits, 10, 64)
	canonical := err == nil && strconv.FormatInt(n, 10) == digits
	return n, canonical && (n > 0 || r.IsInteger || (n == -1 && !prefixed))
}

// MarshalJSON writes the value in the form that it was read in.
func (r Revision) MarshalJSON() ([]byte, error) {
	if r.IsInteger {
		return []byte(r.Text), nil
	}
	return json.Marshal(r.Text)
}

// UnmarshalJSON reads an integer or a string.
func (r *Revision) UnmarshalJSON(data []byte) error {
	*r = Revision{}
	if json.Unmarshal(data, &r.Text) == nil {
		return nil
	}
	var n int64
	if json.Unmarshal(data, &n) != nil {
		return fmt.Errorf("a revision is an integer or a string, not %s", data)
	}
	*r = *RevisionNumber(n)
	return nil
}

// Upgrade says how a new upstream revision is merged with local edits.
type Upgrade struct {
	// Strategy is resource-merge (default), fast-forward, force-delete-replace or copy-merge.
	Strategy UpgradeStrategy `json:"strategy,omitempty"`
	// OnConflict says who wins when both sides changed a value. With review (default) upstream's
	// value is written and a gate holds the draft for a person. With upstream or local there is no gate.
	OnConflict ConflictPolicy `json:"onConflict,omitempty"`
	// Base is the upstream revision to merge from when the locked commit can no longer be read,
	// written like upstream.revision. It may also name a branch, and must be older than the target.
	Base *Revision `json:"base,omitempty"`
}

// UpgradeStrategy is one of kpt's update strategies.
//
// +kubebuilder:validation:Enum=resource-merge;fast-forward;force-delete-replace;copy-merge
type UpgradeStrategy string

// The upgrade strategies.
const (
	ResourceMerge      UpgradeStrategy = "resource-merge"
	FastForward        UpgradeStrategy = "fast-forward"
	ForceDeleteReplace UpgradeStrategy = "force-delete-replace"
	CopyMerge          UpgradeStrategy = "copy-merge"
)

// ConflictPolicy says who wins a merge conflict.
//
// +kubebuilder:validation:Enum=review;upstream;local
type ConflictPolicy string

// The conflict policies.
const (
	ConflictReview   ConflictPolicy = "review"
	ConflictUpstream ConflictPolicy = "upstream"
	ConflictLocal    ConflictPolicy = "local"
)
