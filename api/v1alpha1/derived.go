package v1alpha1

// DerivedRevision is what format version 2 remembered of a revision that it wrote.
type DerivedRevision struct {
	// Name of the PackageRevision.
	Name string `json:"name"`

	Derivation `json:",inline"`
}

// Derivation describes a package as the variant left it.
type Derivation struct {
	// Digest identifies the files. While it matches, nobody has touched them since.
	Digest string `json:"digest"`
	// Edits says whether those files held anybody's edits: None, Some or Unknown.
	Edits Edits `json:"edits"`
	// Reworked is true if a draft held work that the published revision and the spec do not give.
	Reworked bool `json:"reworked,omitempty"`
	// Replaced names the context keys, and as "<namespace>:<key>" the labels, whose upstream
	// values the variant has ever replaced.
	Replaced []string `json:"replaced,omitempty"`
}

// Edits says whether a package differs from its upstream with the variant's changes.
type Edits string

// The values of Edits.
const (
	EditsNone    Edits = "None"
	EditsSome    Edits = "Some"
	EditsUnknown Edits = "Unknown"
)
