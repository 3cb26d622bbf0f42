package porchdouble

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
)

const maxRequestBytes = 6 << 20

// Request is a kind of request to Porch.
type Request struct {
	// User is the name under which kube-apiserver knows the client.
	User      string
	Namespace string
	// Verb is get, list, watch, create, update, patch or delete.
	Verb string
	// Resource is packagerevisions, packagerevisions/approval or packagerevisionresources.
	Resource string
}

// Server serves a Store as the aggregated API, and counts the requests.
// Like Porch it ignores dryRun, limit and the preconditions of a delete.
type Server struct {
	store *Store
	mux   *http.ServeMux

	mu       sync.Mutex
	requests map[Request]int
}

// NewServer returns a Server for store.
func NewServer(store *Store) *Server {
	s := &Server{store: store, mux: http.NewServeMux(), requests: map[Request]int{}}
	root := "/apis/" + porch.GroupVersion.String()
	revisions := root + "/namespaces/{namespace}/" + revisionsResource
	revision := revisions + "/{name}"
	files := root + "/namespaces/{namespace}/" + filesResource + "/{name}"
	const approval = revisionsResource + "/approval"

	s.mux.HandleFunc("GET "+root, s.discover)
	s.mux.HandleFunc("GET "+root+"/"+revisionsResource, s.listOrWatch)
	s.mux.HandleFunc("GET "+revisions, s.listOrWatch)
	route(s, "POST "+revisions, "create", revisionsResource, withObject(store.Create))
	route(s, "GET "+revision, "get", revisionsResource, withName(store.Get))
	route(s, "PUT "+revision, "update", revisionsResource, withObject(store.Update))
	route(s, "PATCH "+revision, "patch", revisionsResource, withPatch(store.Patch))
	route(s, "DELETE "+revision, "delete", revisionsResource, withName(store.Delete))
	route(s, "GET "+revision+"/approval", "get", approval, withName(store.Get))
	route(s, "PUT "+revision+"/approval", "update", approval, withObject(store.Approve))
	route(s, "PATCH "+revision+"/approval", "patch", approval, withPatch(store.PatchApproval))
	route(s, "GET "+files, "get", filesResource, withName(store.GetResources))
	route(s, "PUT "+files, "update", filesResource, withObject(store.UpdateResources))
	route(s, "PATCH "+files, "patch", filesResource, withPatch(store.PatchResources))
	if store.options.Version > V157 {
		s.routeObjects()
	}
	return s
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mux.ServeHTTP(w, r)
}

// Requests returns how often each kind of request has arrived.
func (s *Server) Requests() map[Request]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.requests)
}

func (s *Server) count(r *http.Request, verb, resource string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[Request{User: r.Header.Get("X-Remote-User"), Namespace: r.PathValue("namespace"), Verb: verb, Resource: resource}]++
}

func (s *Server) discover(w http.ResponseWriter, _ *http.Request) {
	if s.store.isDown() {
		fail(w, errDown())
		return
	}
	update := []string{"get", "patch", "update"}
	respond(w, http.StatusOK, metav1.APIResourceList{
		TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
		GroupVersion: porch.GroupVersion.String(),
		APIResources: []metav1.APIResource{
			{Name: revisionsResource, Kind: revisionKind, Namespaced: true, Verbs: slices.Concat(update, []string{"create", "delete", "list", "watch"})},
			{Name: revisionsResource + "/approval", Kind: revisionKind, Namespaced: true, Verbs: update},
			{Name: filesResource, Kind: filesKind, Namespaced: true, Verbs: update},
		},
	})
}

// handler answers a request with an object.
type handler[T any] func(r *http.Request, body []byte) (*T, error)

func route[T any](s *Server, pattern, verb, resource string, handle handler[T]) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.count(r, verb, resource)
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err != nil {
			fail(w, apierrors.NewRequestEntityTooLargeError(err.Error()))
			return
		}
		object, err := handle(r, body)
		switch {
		case err != nil:
			fail(w, err)
		case r.Method == http.MethodPost:
			respond(w, http.StatusCreated, object)
		default:
			respond(w, http.StatusOK, object)
		}
	})
}

func withName[T any](call func(ctx context.Context, namespace, name string) (*T, error)) handler[T] {
	return func(r *http.Request, _ []byte) (*T, error) {
		return call(r.Context(), r.PathValue("namespace"), r.PathValue("name"))
	}
}

func withObject[T any, P interface {
	*T
	metav1.Object
}](call func(context.Context, P) (P, error)) handler[T] {
	return func(r *http.Request, body []byte) (*T, error) {
		object, err := decode[T](body)
		if err != nil {
			return nil, err
		}
		P(object).SetNamespace(r.PathValue("namespace"))
		P(object).SetName(cmp.Or(r.PathValue("name"), P(object).GetName()))
		return call(r.Context(), object)
	}
}

func withPatch[T any](call func(ctx context.Context, namespace, name string, patch []byte) (*T, error)) handler[T] {
	return func(r *http.Request, body []byte) (*T, error) {
		if kind := r.Header.Get("Content-Type"); kind != string(types.MergePatchType) && kind != string(types.JSONPatchType) {
			return nil, apierrors.NewBadRequest("the Porch double takes JSON patches and merge patches only, not " + kind)
		}
		return call(r.Context(), r.PathValue("namespace"), r.PathValue("name"), body)
	}
}

func respond[T any](w http.ResponseWriter, code int, object T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(object) // It fails only when the client has left.
}

func fail(w http.ResponseWriter, err error) {
	var known *apierrors.StatusError
	if !errors.As(err, &known) {
		known = apierrors.NewInternalError(err)
	}
	status := known.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	respond(w, int(status.Code), status)
}
