// Package upgrade merges a new upstream revision into a downstream package, in memory.
//
// Clone makes the first revision, Upgrade moves it to another upstream revision, and Rebase merges
// a newly published revision into a draft. Conflicts are recorded in the Kptfile, where Settle
// finds them after a render. No function changes its arguments.
package upgrade
