package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// maxProcesses keeps a fleet with a clone for each site from having a git running for each.
const maxProcesses = 32

// Reader reads checkouts, and never uses the network. It is safe for concurrent use. The caller closes it.
type Reader struct {
	mutex sync.Mutex
	// running has the oldest process first.
	running []*process
	rules   sharedRules
}

// Close ends the processes.
func (r *Reader) Close() {
	r.mutex.Lock()
	running := r.running
	r.running = nil
	r.mutex.Unlock()
	for _, p := range running {
		p.restart()
	}
}

// admit notes a process, and ends the oldest idle one if there are too many.
func (r *Reader) admit(started *process) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.running = append(slices.DeleteFunc(r.running, func(p *process) bool { return p == started }), started)
	if len(r.running) <= maxProcesses {
		return
	}
	for i, p := range r.running {
		if p.mutex.TryLock() {
			p.stop()
			p.mutex.Unlock()
			r.running = slices.Delete(r.running, i, i+1)
			return
		}
	}
}

// process is a git that answers one question after another. It starts when it is asked.
type process struct {
	reader *Reader
	top    string
	args   []string

	mutex  sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    io.ReadCloser
	answer *bufio.Reader
	stderr bytes.Buffer
}

func (p *process) ask(question string, read func(*bufio.Reader) error) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return commandError(p.args[0], err, "")
		}
	}
	_, err := io.WriteString(p.in, question)
	if err == nil {
		err = read(p.answer)
	}
	if err == nil {
		return nil
	}
	p.stop() // The rest of this answer must not be taken for the next.
	if errors.Is(err, ErrTooLarge) {
		return err
	}
	return commandError(p.args[0], err, p.stderr.String())
}

func (p *process) start() (err error) {
	cmd := offline(p.top, p.args)
	p.stderr.Reset()
	cmd.Stderr = &p.stderr
	if p.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if p.out, err = cmd.StdoutPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.answer = cmd, bufio.NewReader(p.out)
	p.reader.admit(p)
	return nil
}

func (p *process) stop() {
	if p.cmd != nil {
		_, _ = p.in.Close(), p.out.Close()
		_ = p.cmd.Wait()
		p.cmd, p.answer = nil, nil
	}
}

// restart ends the process, so that the next question goes to a new one.
func (p *process) restart() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stop()
}

// offline returns a git that may use no transport, not even for what a partial clone lacks, and that
// takes no folder above top for the repository.
func offline(top string, args []string) *exec.Cmd {
	cmd := command(context.Background(), top, append([]string{"-c", "core.fsmonitor=false"}, args...))
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "GIT_FLUSH=1", "LC_ALL=C",
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(top))
	return cmd
}

func output(cmd *exec.Cmd, verb string) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", commandError(verb, err, stderr.String())
	}
	return string(out), nil
}

// commandError prefers git's own words to an exit code.
func commandError(verb string, err error, said string) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("a git repository is read with git, so install it: %w", err)
	}
	if said = strings.TrimSpace(said); said != "" {
		err = errors.New(kptfile.HideCredentials(said))
	}
	return fmt.Errorf("git %s: %w", verb, err)
}

func command(ctx context.Context, dir string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	// Inside a git hook these name the hook's repository, and would win over the folder.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	// An interrupt lets git remove its lock files.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	return cmd
}
