package porch

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// operation is one step of a JSON patch.
type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// revisionPatch returns a JSON patch that sends only what differs, so that fields which our types lack
// are kept. Porch takes any update of a terminating revision as its deletion from git, and keeps the
// resourceVersion when one begins to terminate. A merge patch could not make that a precondition.
func revisionPatch(read, wanted *porchapi.PackageRevision) ([]byte, error) {
	unversioned := *read
	unversioned.ResourceVersion = ""
	before, err := json.Marshal(&unversioned)
	if err != nil {
		return nil, err
	}
	after, err := json.Marshal(wanted)
	if err != nil {
		return nil, err
	}
	notTerminating := operation{"test", "/metadata/deletionTimestamp", json.RawMessage("null")}
	return json.Marshal(append([]operation{notTerminating}, difference("", before, after)...))
}

// objectPatch is revisionPatch for v1alpha2. Porch's controller keeps writing an object's status, so the preconditions
// are not its resourceVersion but what a decision rests on: the spec, the last write of the files, and each value that is replaced.
func objectPatch(read, wanted *porchapi.PackageRevision) ([]byte, error) {
	writable := func(r *porchapi.PackageRevision) ([]byte, error) {
		object := porchapi.RevisionObject{Spec: porchapi.ObjectSpec{Lifecycle: r.Spec.Lifecycle, ReadinessGates: r.Spec.ReadinessGates}}
		object.UID, object.Generation, object.Labels, object.Annotations = read.UID, read.Generation, r.Labels, r.Annotations
		if object.OwnerReferences = read.Status.Async.ObjectOwners; !equality.Semantic.DeepEqual(r.OwnerReferences, read.OwnerReferences) {
			object.OwnerReferences = storedOwners(r.OwnerReferences, object.OwnerReferences)
		}
		return json.Marshal(&object)
	}
	before, err := writable(read)
	if err != nil {
		return nil, err
	}
	after, err := writable(wanted)
	if err != nil {
		return nil, err
	}
	changes := difference("", before, after)
	tested := []string{"/metadata/uid", "/metadata/generation", "/metadata/deletionTimestamp", "/metadata/annotations"}
	if len(read.Annotations) > 0 {
		tested[3] += "/" + pointerEscaper.Replace(porchapi.RenderRequestAnnotation)
	}
	for _, change := range changes {
		tested = append(tested, change.Path)
	}
	var tests []operation
	for _, path := range tested {
		tests = append(tests, operation{"test", path, valueAt(before, path)})
	}
	return json.Marshal(append(tests, changes...))
}

// valueAt returns null for a path that a document lacks.
func valueAt(document json.RawMessage, path string) json.RawMessage {
	for _, key := range strings.Split(path, "/")[1:] {
		var fields map[string]json.RawMessage
		if json.Unmarshal(document, &fields) != nil || fields[pointerUnescaper.Replace(key)] == nil {
			return json.RawMessage("null")
		}
		document = fields[pointerUnescaper.Replace(key)]
	}
	return document
}

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// difference replaces a list as a whole, because its indexes may have moved since it was read.
func difference(path string, before, after json.RawMessage) []operation {
	var was, is map[string]json.RawMessage
	switch {
	case bytes.Equal(before, after):
		return nil
	case after == nil:
		return []operation{{Op: "remove", Path: path}}
	case json.Unmarshal(before, &was) != nil || json.Unmarshal(after, &is) != nil:
		return []operation{{"add", path, after}}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(keys)
	var operations []operation
	for _, key := range slices.Compact(keys) {
		operations = append(operations, difference(path+"/"+pointerEscaper.Replace(key), was[key], is[key])...)
	}
	return operations
}
