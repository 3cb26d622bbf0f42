package porchdouble

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
)

// watchBacklog is how many events a client may fall behind before its watch is ended.
const watchBacklog = 1 << 16

func (s *Server) listOrWatch(w http.ResponseWriter, r *http.Request) {
	serve, verb := s.list, "list"
	if watching, _ := strconv.ParseBool(r.URL.Query().Get("watch")); watching {
		serve, verb = s.watch, "watch"
	}
	s.count(r, verb, revisionsResource)
	if err := serve(w, r); err != nil {
		fail(w, err)
	}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) error {
	filter, err := parseFilter(r.PathValue("namespace"), r.URL.Query().Get("fieldSelector"))
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	items, err := s.store.List(r.Context(), filter)
	if err != nil {
		return err
	}
	items = slices.DeleteFunc(items, func(item porch.PackageRevision) bool { return !selector.Matches(labels.Set(item.Labels)) })
	respond(w, http.StatusOK, porch.PackageRevisionList{TypeMeta: typeMeta(revisionKind + "List"), Items: items})
	return nil
}

func parseFilter(namespace, text string) (Filter, error) {
	filter := Filter{Namespace: namespace}
	selector, err := fields.ParseSelector(text)
	if err != nil {
		return filter, err
	}
	for _, term := range selector.Requirements() {
		switch term.Field {
		case "spec.repository":
			filter.Repository = term.Value
		case "spec.packageName":
			filter.Package = term.Value
		case "spec.workspaceName":
			filter.Workspace = term.Value
		case "spec.lifecycle":
			filter.Lifecycle = porch.Lifecycle(term.Value)
		case "spec.revision":
			if filter.Revision, err = strconv.ParseInt(term.Value, 10, 64); err != nil {
				return filter, err
			}
		default:
			return filter, fmt.Errorf("%q is not a known field selector", term.Field)
		}
	}
	return filter, nil
}

// wireEvent is an Event as a watch sends it.
type wireEvent struct {
	Type     watch.EventType        `json:"type"`
	Revision *porch.PackageRevision `json:"object"`
}

// watch ignores selectors, as Porch's may.
func (s *Server) watch(w http.ResponseWriter, r *http.Request) error {
	ctx, end := context.WithCancel(r.Context())
	defer end()
	events := make(chan Event, watchBacklog)
	present, cancel, err := s.store.watch(&subscriber{
		namespace:  r.PathValue("namespace"),
		disconnect: end,
		receive: func(event Event) {
			select {
			case events <- event:
			default:
				end()
			}
		},
	})
	if err != nil {
		return err
	}
	defer cancel()

	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	send := func(event Event) {
		if encoder.Encode(wireEvent(event)) != nil {
			end()
		}
	}
	for i := range present {
		send(Event{Type: watch.Added, Revision: &present[i]})
	}
	if r.URL.Query().Get("sendInitialEvents") == "true" {
		send(Event{Type: watch.Bookmark, Revision: &porch.PackageRevision{
			TypeMeta:   typeMeta(revisionKind),
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: "0", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}},
		}})
	}
	for http.NewResponseController(w).Flush() == nil {
		select {
		case event := <-events:
			send(event)
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}
