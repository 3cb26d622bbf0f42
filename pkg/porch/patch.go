package porch

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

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
