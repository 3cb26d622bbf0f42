// Package builtin runs the catalog's common functions in process.
//
// Earlier releases are left out, because they delete local config or sort containers. The three
// digests that Porch v1.5.7 runs in process are built in too.
//
// # How versions differ
//
//   - apply-replacements after v0.1.1 fails on a target that lacks the field.
//   - apply-setters v0.1 and v0.1.1 fail if no field has any of the setters.
//   - set-labels v0.1 adds to every selector. v0.2 skips local config and affinity, and adds no key to an optional selector.
//   - set-namespace v0.1 and v0.2 also move local config, v0.3 moves one namespace, and v0.4.0 every one.
//     v0.4 and v0.4.1 behave as v0.4.5, as in Porch: they take namespaceMatcher, and leave a RoleBinding's subjects alone.
//
// # Types
//
// set-namespace, set-labels and set-annotations always write strings. apply-setters, apply-replacements
// and search-replace give a value its field's type. They know it for Kubernetes' own kinds, for kinds
// whose CRD is in the package, and for names, labels, annotations, matchLabels, nodeSelector and env values.
//
// In other fields a value stays a string if the field is quoted, or if apply-replacements replaces a
// string. Otherwise 10 and true are a number and a boolean, while 0042117, 1.10 and no are strings
// unless the field held a number or a boolean.
//
// # Faults of the images and of Porch's copies that are corrected
//
//   - A string such as no, on or 10 is quoted, and a number for a numeric field is not.
//   - Text for a numeric or boolean field is written with a warning.
//   - set-namespace leaves alone a CRD with no conversion webhook, an APIService with no service, and the
//     name of another API group's Namespace. It works on an upstream name with a capital.
//   - set-namespace fails on a bad config, and v0.3 on several namespaces, where the images change nothing.
//   - apply-replacements v0.1.1 passes over a target that lacks the field, as the image does. Porch v1.5.7 fails.
//   - A date that goes through a script stays a date.
package builtin
