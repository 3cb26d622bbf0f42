package testenv

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	kptv1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// builtInImages are the functions that Porch runs with no function runner.
var builtInImages = []string{setNamespaceImage, starlarkImage, "apply-replacements:v0.1.1"}

// double is the backend that serves a porchdouble.Store.
type double struct {
	env    *Env
	server *porchdouble.Server
}

func newDouble(e *Env, options Options) *double {
	var behaviour porchdouble.Options
	if !options.NoRender {
		behaviour.Render = renderAsPorch()
	}
	if options.V1Alpha2 {
		behaviour.Version = porchdouble.August2026
	}
	e.Double = porchdouble.New(behaviour)
	go e.Double.RunController(e.ctx)
	return &double{env: e, server: porchdouble.NewServer(e.Double)}
}

// renderAsPorch returns a render function for the double that runs only Porch's built-in functions.
func renderAsPorch() porchdouble.RenderFunc {
	renderer := render.New(render.Options{})
	return func(ctx context.Context, files krm.Files) (krm.Files, error) {
		for name, text := range files {
			if path.Base(name) != krm.KptfileName {
				continue
			}
			if err := checkBuiltIn(text); err != nil {
				return nil, err
			}
		}
		return renderer.Render(ctx, files)
	}
}

func checkBuiltIn(text string) error {
	var kptfile kptv1.KptFile
	if err := yaml.Unmarshal([]byte(text), &kptfile); err != nil || kptfile.Pipeline == nil {
		return err
	}
	for _, function := range slices.Concat(kptfile.Pipeline.Mutators, kptfile.Pipeline.Validators) {
		if !slices.Contains(builtInImages, strings.TrimPrefix(function.Image, catalog)) {
			return fmt.Errorf("function %q is not built into Porch", function.Image)
		}
	}
	return nil
}

func (d *double) crds() string {
	return filepath.Join(d.env.Root, "test", "testenv", "crds")
}

func (d *double) addAPIServerFlags(map[string]string) error { return nil }

func (d *double) start() (int, error) {
	server := httptest.NewUnstartedServer(d.server)
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	d.env.onStop(func() error {
		d.env.Double.SetDown(true)
		server.CloseClientConnections()
		server.Close()
		return nil
	})
	return portOf(server.Listener), d.env.inform(&porch.Repository{}, toolscache.ResourceEventHandlerFuncs{
		AddFunc:    d.register,
		UpdateFunc: func(_, object any) { d.env.Double.AddRepository(object.(*porch.Repository)) },
		DeleteFunc: func(object any) {
			if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
				d.env.Double.RemoveRepository(name.Namespace, name.Name)
			}
		},
	})
}

func (d *double) register(object any) {
	repository := object.(*porch.Repository).DeepCopy()
	d.env.Double.AddRepository(repository)
	if repository.Annotations[syncsLaterAnnotation] == "" {
		d.finishSync(repository)
	}
}

// syncsLaterAnnotation keeps the double from reporting a Repository's first sync.
const syncsLaterAnnotation = "test.pkgvar/syncs-later"

// RepoThatSyncsLater registers a repository with the double, whose first sync ends only when the test says so.
func (s *Space) RepoThatSyncsLater(name string) (finishSync func()) {
	repository := &porch.Repository{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{syncsLaterAnnotation: "true"}},
		Spec:       porch.RepositorySpec{Type: "git", Deployment: true, Git: &porch.GitRepository{Repo: "https://git.example.com/" + gitDirectory(s.Namespace, name)}},
	}
	s.Create(repository)
	return func() { s.Env.porch.(*double).finishSync(repository) }
}

func (d *double) finishSync(repository *porch.Repository) {
	d.env.Double.Sync(repository.Namespace, repository.Name)
	var observed int64
	if d.env.servesV1Alpha2 {
		observed = repository.Generation
	}
	ready := fmt.Appendf(nil, `{"status":{"observedGeneration":%d,"conditions":[{"type":"Ready","status":"True","reason":"Ready","message":"","lastTransitionTime":%q}]}}`,
		observed, metav1.Now().UTC().Format(time.RFC3339))
	_ = d.env.retry(func() error { // A test that waits for Ready reports the failure.
		return client.IgnoreNotFound(d.env.Client.Status().Patch(d.env.ctx, repository, client.RawPatch(types.MergePatchType, ready)))
	})
}

func (d *double) setDown(down bool) error {
	d.env.Double.SetDown(down)
	return nil
}

func (d *double) newGitRepository(namespace, name string) (string, error) {
	return "https://git.example.com/" + gitDirectory(namespace, name), nil
}

func (d *double) setUnreachable(namespace, name string, unreachable bool) {
	d.env.Double.SetUnreachable(namespace, name, unreachable)
}

func (d *double) setDelay(namespace, name string, delay time.Duration) {
	d.env.Double.SetDelay(namespace, name, delay)
}

func (d *double) requests() (map[porchdouble.Request]int, error) {
	return d.server.Requests(), nil
}
