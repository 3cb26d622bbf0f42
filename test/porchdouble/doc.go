// Package porchdouble imitates Porch, quirks included, for tests: v1.5.7, or a later Version.
//
// A Store holds the state in memory and can be used in process. A Server serves
// a Store as the aggregated API porch.kpt.dev/v1alpha1, and v1alpha2 beside it. The tests in
// test/e2e and test/newer run against both this double and the real Porch.
//
// What only the Porch of August 2026 has was read in its source: the v1alpha2 webhook, the Repository
// as controller owner, package metadata merged into the Kptfile, and the render's status there.
//
// Its methods cause faults: outages, delays, lost owners and events, half-made drafts, terminating
// revisions, overwritten writes and lost render requests. It does not reproduce:
//
//   - a real upgrade task, or a Repository's git.directory and secretRef;
//   - the database cache's empty first draft, and answers from a cache while git is gone;
//   - what concurrent requests cause: false 404s, undone metadata, a crash;
//   - a branch head that moves with another package, and tags other than vN;
//   - Porch's exact formatting, and its message for a function that is not built in;
//   - finalizers on v1alpha1, strategic merge patches, lists of files, and porchpackages.
package porchdouble
