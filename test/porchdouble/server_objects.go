package porchdouble

import (
	"encoding/json"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
)

// routeObjects serves v1alpha2, which in a real cluster is a CRD.
func (s *Server) routeObjects() {
	root := "/apis/" + porch.ObjectGroupVersion.String()
	objects := root + "/namespaces/{namespace}/" + revisionsResource
	s.mux.HandleFunc("GET "+root, func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, metav1.APIResourceList{
			TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
			GroupVersion: porch.ObjectGroupVersion.String(),
			APIResources: []metav1.APIResource{{Name: revisionsResource, Kind: revisionKind, Namespaced: true, Verbs: []string{"create", "delete", "get", "list", "patch", "watch"}}},
		})
	})
	s.mux.HandleFunc("GET "+root+"/"+revisionsResource, s.listOrWatchObjects)
	s.mux.HandleFunc("GET "+objects, s.listOrWatchObjects)
	route(s, "POST "+objects, "create", revisionsResource, withObject(s.store.CreateObject))
	route(s, "GET "+objects+"/{name}", "get", revisionsResource, withName(s.store.GetObject))
	route(s, "PATCH "+objects+"/{name}", "patch", revisionsResource, withPatch(s.store.PatchObject))
	route(s, "DELETE "+objects+"/{name}", "delete", revisionsResource, func(r *http.Request, body []byte) (*metav1.Status, error) {
		options, err := decode[metav1.DeleteOptions](body)
		if err != nil {
			return nil, err
		}
		var version string
		if given := options.Preconditions; given != nil && given.ResourceVersion != nil {
			version = *given.ResourceVersion
		}
		done := &metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess}
		return done, s.store.DeleteObject(r.Context(), r.PathValue("namespace"), r.PathValue("name"), version)
	})
}

func (s *Server) listOrWatchObjects(w http.ResponseWriter, r *http.Request) {
	filter, err := parseFilter(r.PathValue("namespace"), r.URL.Query().Get("fieldSelector"))
	if err != nil {
		fail(w, apierrors.NewBadRequest(err.Error()))
		return
	}
	if watching, _ := strconv.ParseBool(r.URL.Query().Get("watch")); watching {
		s.count(r, "watch", revisionsResource)
		s.watchObjects(w, r)
		return
	}
	s.count(r, "list", revisionsResource)
	kind := metav1.TypeMeta{APIVersion: porch.ObjectGroupVersion.String(), Kind: revisionKind + "List"}
	respond(w, http.StatusOK, porch.RevisionObjectList{TypeMeta: kind, Items: s.store.ListObjects(filter)})
}

func (s *Server) watchObjects(w http.ResponseWriter, r *http.Request) {
	events, namespace := make(chan ObjectEvent, watchBacklog), r.PathValue("namespace")
	s.store.mu.Lock()
	for _, present := range s.store.listObjects(Filter{Namespace: namespace}) {
		events <- ObjectEvent{watch.Added, &present}
	}
	cancel := s.store.subscribe(&subscriber{namespace: namespace, receiveObject: func(event ObjectEvent) { events <- event }})
	s.store.mu.Unlock()
	defer cancel()

	w.Header().Set("Content-Type", "application/json")
	for encoder := json.NewEncoder(w); http.NewResponseController(w).Flush() == nil; {
		select {
		case event := <-events:
			_ = encoder.Encode(event) // It fails only when the client has left, and so does the next flush.
		case <-r.Context().Done():
			return
		}
	}
}
