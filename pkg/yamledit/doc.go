// Package yamledit changes part of a YAML text and leaves every other byte.
//
// An edit builds the tree that is wanted, compares it with the parsed one, and splices
// the text only where they differ, in the style of the lines around. It then parses the
// result and refuses the edit unless that means exactly what was wanted.
//
// A path is a list of keys; in a list, a step is an index. An edit below an alias or a
// merge key gives that place its own copy. An edit that would show through an alias
// somewhere else is refused, except by Rewrite, which writes that alias out.
//
// Set parses the text on each call. For several edits, Open it once.
package yamledit
