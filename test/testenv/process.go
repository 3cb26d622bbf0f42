package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// Timeout is how long a test waits for anything. It is generous because only a failure uses it up.
	Timeout = 2 * time.Minute

	pollInterval = 100 * time.Millisecond
	loopback     = "127.0.0.1"
)

// process is a program that runs beside the tests, with its output in a file.
type process struct {
	command *exec.Cmd
	logFile string
	exited  chan struct{}
	exitErr error
}

// spawn starts command in the Env's folder. It is killed, at the latest, when the Env stops.
func (e *Env) spawn(name string, command *exec.Cmd) (*process, error) {
	logFile, err := os.CreateTemp(e.dir, name+"-*.log")
	if err != nil {
		return nil, err
	}
	defer func() { _ = logFile.Close() }()
	command.Dir, command.Stdout, command.Stderr = e.dir, logFile, logFile
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command: command, logFile: logFile.Name(), exited: make(chan struct{})}
	go func() {
		p.exitErr = command.Wait()
		close(p.exited)
	}()
	e.onStop(func() error { p.Kill(); return nil })
	return p, nil
}

// Kill ends the process with no chance to clean up.
func (p *process) Kill() {
	_ = p.command.Process.Kill() // It fails only when the process has exited.
	<-p.exited
}

// Running reports whether the process is alive.
func (p *process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// PID returns the process's id.
func (p *process) PID() int {
	return p.command.Process.Pid
}

// Log returns what the process has printed.
func (p *process) Log() string {
	text, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// output runs command and returns what it printed. An error carries its stderr.
func output(command *exec.Cmd) (string, error) {
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", command, err, stderr.String())
	}
	return string(stdout), err
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", address(0))
	if err != nil {
		return 0, err
	}
	return portOf(listener), listener.Close()
}

func portOf(listener net.Listener) int {
	return listener.Addr().(*net.TCPAddr).Port
}

func address(port int) string {
	return net.JoinHostPort(loopback, strconv.Itoa(port))
}

// retry calls try until it succeeds, and returns its last error if the time runs out.
func (e *Env) retry(try func() error) (last error) {
	_ = wait.PollUntilContextTimeout(e.ctx, pollInterval, 2*Timeout, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	})
	return last
}
