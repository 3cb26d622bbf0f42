package porchdouble

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
