package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// Options configure an Env.
type Options struct {
	// AlwaysDouble uses the double even when PORCH_BIN is set.
	AlwaysDouble bool
	// NoRender makes the double run no functions.
	NoRender bool
	// V1Alpha2 asks for a Porch that also serves that API. A real one needs PORCH_CONTROLLERS and PORCH_SCHEMA.
	V1Alpha2 bool
}

// Env is a running cluster with Porch and our CRDs.
type Env struct {
	// Config and Client have every right. The client has no cache.
	Config *rest.Config
	Client client.WithWatch
	// Double is Porch's state, or nil on the real Porch.
	Double *porchdouble.Store
	// Root is the project's folder.
	Root string

	dir            string
	assets         string
	cluster        *envtest.Environment
	kubeconfig     string
	porch          backend
	porchPort      int
	servesV1Alpha2 bool
	// bothAPIs is set if Porch serves v1alpha2.
	bothAPIs *porchclient.Store

	// ctx ends when the Env stops.
	ctx context.Context
	// prepared holds what a controller needs, made when the first one starts.
	prepared func() (*installation, error)

	shared sharedController

	mu       sync.Mutex
	cleanups []func() error
	// rbacMu keeps parallel tests from aggregating ClusterRoles at once.
	rbacMu sync.Mutex
}

// Start starts an Env. It fails if KUBEBUILDER_ASSETS does not hold the programs.
func Start(options Options) (*Env, error) {
	log.SetLogger(logr.Discard())
	ctx, cancel := context.WithCancel(context.Background())
	e := &Env{ctx: ctx, servesV1Alpha2: options.V1Alpha2}
	e.prepared = sync.OnceValues(e.install)
	err := e.start(options)
	e.onStop(func() error { cancel(); return nil })
	if err != nil {
		return nil, errors.Join(err, e.Stop())
	}
	return e, nil
}

func (e *Env) start(options Options) (err error) {
	if e.assets, err = findAssets(); err != nil {
		return err
	}
	if e.Root, err = findRoot(); err != nil {
		return err
	}
	if e.porch, err = e.choosePorch(options); err != nil {
		return err
	}
	if e.dir, err = os.MkdirTemp("", "pkgvar-test-"); err != nil {
		return err
	}
	e.onStop(e.removeDir)
	if err := e.startCluster(); err != nil {
		return fmt.Errorf("starting kube-apiserver: %w", err)
	}
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme, v1alpha2.AddToScheme, porch.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return err
	}
	if e.Client, err = client.NewWithWatch(e.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if err := e.installAllCRDs(); err != nil {
		return err
	}
	if e.servesV1Alpha2 {
		if e.bothAPIs, err = e.connectToBothAPIs(); err != nil {
			return err
		}
	}
	if e.porchPort, err = e.porch.start(); err != nil {
		return fmt.Errorf("starting Porch: %w", err)
	}
	if err := e.RegisterPorch(); err != nil {
		return err
	}
	return e.collectGarbage()
}

// Stop ends every process of the Env and removes its files.
func (e *Env) Stop() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var err error
	for _, cleanup := range slices.Backward(e.cleanups) {
		err = errors.Join(err, cleanup())
	}
	e.cleanups = nil
	return err
}

func (e *Env) onStop(cleanup func() error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cleanups = append(e.cleanups, cleanup)
}

func (e *Env) removeDir() error {
	if os.Getenv("PKGVAR_TEST_KEEP") != "" {
		fmt.Fprintln(os.Stderr, "logs are kept in", e.dir)
		return nil
	}
	return os.RemoveAll(e.dir)
}

// OurCRDs returns the folder of the project's CRDs.
func (e *Env) OurCRDs() string {
	return filepath.Join(e.Root, "config", "crd", "bases")
}

// installAllCRDs leaves out that of v1alpha2 unless it is asked for.
func (e *Env) installAllCRDs() error {
	files, err := filepath.Glob(filepath.Join(e.porch.crds(), "*.yaml"))
	for _, file := range files {
		if e.servesV1Alpha2 || !strings.HasSuffix(file, "_packagerevisions.yaml") {
			err = errors.Join(err, e.InstallCRDs(file))
		}
	}
	return errors.Join(err, e.InstallCRDs(e.OurCRDs()))
}

// InstallCRDs creates or replaces the CRDs of a file or folder, and waits until they are served.
func (e *Env) InstallCRDs(path string) error {
	_, err := envtest.InstallCRDs(e.Config, envtest.CRDInstallOptions{Paths: []string{path}, ErrorIfPathMissing: true, MaxTime: Timeout})
	if err != nil {
		return fmt.Errorf("installing the CRDs of %s: %w", path, err)
	}
	return nil
}

// Kubectl runs kubectl with every right and returns its output.
func (e *Env) Kubectl(stdin string, args ...string) (string, error) {
	flags := []string{"--kubeconfig", e.kubeconfig, "--cache-dir", filepath.Join(e.dir, "kubectl")}
	command := exec.Command(filepath.Join(e.assets, "kubectl"), append(flags, args...)...)
	command.Stdin = strings.NewReader(stdin)
	return output(command)
}

// Kubeconfig returns the path of a kubeconfig with every right.
func (e *Env) Kubeconfig() string {
	return e.kubeconfig
}

func findAssets() (string, error) {
	const advice = "run `make test`, or set KUBEBUILDER_ASSETS to the folder that hack/tools.sh kube prints"
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		return "", errors.New("these tests need etcd and kube-apiserver: " + advice)
	}
	for _, program := range []string{"etcd", "kube-apiserver", "kubectl"} {
		if _, err := os.Stat(filepath.Join(assets, program)); err != nil {
			return "", fmt.Errorf("%w: %s", err, advice)
		}
	}
	return assets, nil
}

func findRoot() (string, error) {
	goMod, err := output(exec.Command("go", "env", "GOMOD"))
	return filepath.Dir(strings.TrimSpace(goMod)), err
}
