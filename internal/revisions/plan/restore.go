package plan

// Builder is what a revision's record says of who wrote it. It is the zero value for a revision with no record.
type Builder struct {
	// Variant and Set are each "namespace/name", and Path is "repository/package".
	Variant, Set, Path string
}
