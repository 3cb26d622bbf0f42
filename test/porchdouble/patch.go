package porchdouble

import (
	"encoding/json"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// edit turns the stored object into the one that a PUT or a PATCH asks for.
type edit[T any] func(stored *T) (*T, error)

func replaceWith[T any](sent *T) edit[T] {
	return func(*T) (*T, error) { return sent, nil }
}

func patchWith[T any](patch []byte) edit[T] {
	return func(stored *T) (*T, error) {
		before, err := json.Marshal(stored)
		if err != nil {
			return nil, apierrors.NewInternalError(err)
		}
		if operations, err := jsonpatch.DecodePatch(patch); err == nil {
			after, err := operations.Apply(before)
			if err != nil {
				return nil, apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, "", schema.GroupResource{}, "", err.Error(), 0, false)
			}
			return decode[T](after)
		}
		after, err := jsonpatch.MergePatch(before, patch)
		if err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
		return decode[T](after)
	}
}

func decode[T any](data []byte) (*T, error) {
	object := new(T)
	if err := json.Unmarshal(data, object); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return object, nil
}
