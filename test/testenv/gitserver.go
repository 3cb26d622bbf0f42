package testenv

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// gitEnvironment keeps the user's own git settings out.
var gitEnvironment = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// gitServer serves bare repositories to the real Porch.
type gitServer struct {
	root, url string
	backend   *cgi.Handler

	mu          sync.Mutex
	unreachable map[string]bool
	delays      map[string]time.Duration
}

func (e *Env) startGitServer() (*gitServer, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	g := &gitServer{root: filepath.Join(e.dir, "git"), unreachable: map[string]bool{}, delays: map[string]time.Duration{}}
	g.backend = &cgi.Handler{
		Path:   git,
		Args:   []string{"http-backend"},
		Env:    append([]string{"GIT_PROJECT_ROOT=" + g.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"}, gitEnvironment...),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	server := httptest.NewServer(g)
	g.url = server.URL
	e.onStop(func() error { server.Close(); return nil })
	return g, nil
}

func gitDirectory(namespace, name string) string {
	return namespace + "." + name + ".git"
}

func (g *gitServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// CGI cannot take a chunked body.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil

	directory, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	g.mu.Lock()
	unreachable, delay := g.unreachable[directory], g.delays[directory]
	g.mu.Unlock()
	if unreachable {
		http.Error(w, "the repository is unreachable", http.StatusServiceUnavailable)
		return
	}
	select {
	case <-time.After(delay):
		g.backend.ServeHTTP(w, r)
	case <-r.Context().Done():
	}
}

func (g *gitServer) newGitRepository(namespace, name string) (string, error) {
	directory := gitDirectory(namespace, name)
	const script = `git init -q --bare -b main "$1" && cd "$1" &&
		{ git rev-parse -q --verify main || git update-ref refs/heads/main "$(git commit-tree -m init "$(git mktree </dev/null)")"; }`
	command := exec.Command("sh", "-c", script, "sh", filepath.Join(g.root, directory))
	command.Env = append(os.Environ(), gitEnvironment...)
	_, err := output(command)
	return g.url + "/" + directory, err
}

func (g *gitServer) setUnreachable(namespace, name string, unreachable bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unreachable[gitDirectory(namespace, name)] = unreachable
}

func (g *gitServer) setDelay(namespace, name string, delay time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.delays[gitDirectory(namespace, name)] = delay
}
