package testenv

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// backend is a Porch: the double or the real one.
type backend interface {
	crds() string
	addAPIServerFlags(flags map[string]string) error
	start() (port int, err error)
	setDown(down bool) error
	// newGitRepository makes an empty git repository and returns its address.
	newGitRepository(namespace, name string) (string, error)
	setUnreachable(namespace, name string, unreachable bool)
	setDelay(namespace, name string, delay time.Duration)
	requests() (map[porchdouble.Request]int, error)
}

func (e *Env) choosePorch(options Options) (backend, error) {
	binary, crds := os.Getenv("PORCH_BIN"), os.Getenv("PORCH_CRDS")
	controllers, schema := os.Getenv("PORCH_CONTROLLERS"), os.Getenv("PORCH_SCHEMA")
	switch {
	case options.AlwaysDouble || (binary == "" && crds == "") || (options.V1Alpha2 && (controllers == "" || schema == "")):
		return newDouble(e, options), nil
	case binary == "" || crds == "":
		return nil, errors.New("set both PORCH_BIN and PORCH_CRDS for the real Porch, or neither for the double")
	}
	return &realPorch{env: e, binary: binary, crdDir: crds, controllers: controllers, schema: schema}, nil
}

const (
	apiServiceName     = "v1alpha1.porch.kpt.dev"
	apiServiceManifest = `
apiVersion: v1
kind: Service
metadata: {name: porch, namespace: default}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: %[1]s.porch.kpt.dev}
spec:
  group: porch.kpt.dev
  version: %[1]s
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {namespace: default, name: porch, port: %[2]d}
`
)

// RegisterPorch puts Porch behind kube-apiserver and waits until it answers.
func (e *Env) RegisterPorch() error {
	versions := []string{porch.GroupVersion.Version}
	if e.servesV1Alpha2 && e.Double != nil {
		versions = append(versions, porch.ObjectGroupVersion.Version)
	}
	for _, version := range versions {
		if _, err := e.Kubectl(fmt.Sprintf(apiServiceManifest, version, e.porchPort), "apply", "--server-side", "-f", "-"); err != nil {
			return err
		}
	}
	return e.awaitPorch()
}

// UnregisterPorch takes Porch's API out of the cluster, as it is before Porch is installed.
func (e *Env) UnregisterPorch() error {
	if err := e.Client.Delete(e.ctx, apiService()); err != nil {
		return err
	}
	return e.retry(func() error {
		if err := e.probePorch(); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the API of Porch is still registered"), err)
		}
		return nil
	})
}

// StopPorch ends Porch abruptly. Its repositories keep their content.
func (e *Env) StopPorch() error {
	return e.porch.setDown(true)
}

// StartPorch undoes StopPorch and waits until Porch answers.
func (e *Env) StartPorch() error {
	if err := e.porch.setDown(false); err != nil {
		return err
	}
	return e.awaitPorch()
}

func (e *Env) awaitPorch() error {
	return e.retry(func() error {
		err := e.probePorch()
		if err != nil {
			// Any change makes kube-apiserver check on Porch now, not after its back-off.
			nudge := `{"metadata":{"annotations":{"checked":"` + strconv.FormatInt(time.Now().Unix(), 10) + `"}}}`
			err = errors.Join(err, e.Client.Patch(e.ctx, apiService(), client.RawPatch(types.MergePatchType, []byte(nudge))))
		}
		return err
	})
}

func (e *Env) probePorch() error {
	err := e.Client.List(e.ctx, &porch.PackageRevisionList{}, client.InNamespace("default"))
	if err == nil && e.servesV1Alpha2 {
		err = e.Client.List(e.ctx, &porch.RevisionObjectList{}, client.InNamespace("default"))
	}
	return err
}

func apiService() client.Object {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"})
	object.SetName(apiServiceName)
	return object
}

// Requests counts the requests that controllers have sent to Porch about one namespace,
// or about any for "". The keys read "verb resource", such as "patch packagerevisionresources".
func (e *Env) Requests(namespace string) (map[string]int, error) {
	all, err := e.porch.requests()
	counts := map[string]int{}
	for request, n := range all {
		if isController(request.User) && (namespace == "" || request.Namespace == namespace) {
			counts[request.Verb+" "+request.Resource] += n
		}
	}
	return counts, err
}
