package metrics

import (
	"net/http"
	"strings"
)

// CountPorchRequests wraps the transport of a client that talks to Porch only.
func CountPorchRequests(next http.RoundTripper) http.RoundTripper {
	return countingTransport{next}
}

type countingTransport struct {
	next http.RoundTripper
}

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	result := "error"
	switch {
	case err != nil:
	case response.StatusCode < http.StatusMultipleChoices:
		result = "success"
	case response.StatusCode == http.StatusNotFound:
		result = "not_found"
	case response.StatusCode == http.StatusConflict:
		result = "conflict"
	}
	verb, resource := describe(request)
	porchRequests.WithLabelValues(verb, resource, result).Inc()
	return response, err
}

// describe reads ".../<version>[/namespaces/<namespace>]/<resource>[/<name>[/<subresource>]]".
func describe(request *http.Request) (verb, resource string) {
	_, path, _ := strings.Cut(request.URL.Path, "porch.kpt.dev/")
	_, path, _ = strings.Cut(path, "/")
	parts := strings.Split(path, "/")
	if parts[0] == "namespaces" && len(parts) > 2 {
		parts = parts[2:]
	}
	resource = parts[0]
	if len(parts) > 2 {
		resource += "/" + parts[2]
	}
	switch {
	case request.Method == http.MethodPost:
		return "create", resource
	case request.Method != http.MethodGet || len(parts) > 1:
		return strings.ToLower(request.Method), resource
	case request.URL.Query().Has("watch"):
		return "watch", resource
	}
	return "list", resource
}
