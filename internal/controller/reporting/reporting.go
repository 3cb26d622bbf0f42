// Package reporting holds what both controllers follow when they report.
package reporting

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
)

// MaxEventBytes is the API server's limit on an event's message.
const MaxEventBytes = 1024

// StatusPatch returns a JSON patch that replaces a whole status, unless the name now belongs to another object.
// A merge patch would keep the fields that have become empty.
func StatusPatch[S any](uid types.UID, status *S) ([]byte, error) {
	value, err := json.Marshal(status)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"add","path":"/status","value":%s}]`, uid, value), nil
}
