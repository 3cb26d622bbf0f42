package script

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

const (
	// workerArgument makes any program that links this package a worker.
	workerArgument = "--starlark-worker"
	// A worker enforces the time limit itself. One that has not answered this long after it is taken to hang.
	grace = time.Minute
)

// idle holds the workers that wait for a task. They end with this process, which closes their input.
var idle = make(chan *worker, 256)

// fatalError is how Go's runtime says why it ends a process.
var fatalError = regexp.MustCompile(`(?m)^fatal error: (.*)`)

// worker is a process that runs one script at a time.
type worker struct {
	process  *exec.Cmd
	tasks    *gob.Encoder
	outcomes *gob.Decoder
	stderr   strings.Builder
}

// inWorker has a worker do a task.
func inWorker(ctx context.Context, t task) (result outcome, err error) {
	w, err := takeWorker()
	if err != nil {
		return result, fmt.Errorf("starting a process for the script: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, max(t.TimeLimit, t.TimeLimit+grace), errors.New("the script's process does not answer"))
	defer cancel()
	spare := context.AfterFunc(ctx, w.kill)
	if err = w.tasks.Encode(t); err == nil {
		err = w.outcomes.Decode(&result)
	}
	if spare() && err == nil && !result.Last {
		select {
		case idle <- w:
			return result, nil
		default:
		}
	}
	w.kill()
	ended := w.process.Wait()
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return outcome{}, context.Cause(ctx)
	}
	return outcome{}, whyEnded(w.stderr.String(), ended)
}

func whyEnded(stderr string, ended error) error {
	switch cause := fatalError.FindStringSubmatch(stderr); {
	case cause == nil:
		return fmt.Errorf("the script's process ended, perhaps for lack of memory: %w", ended)
	case cause[1] == "stack overflow":
		return errors.New("a value holds itself, or is nested too deep")
	case strings.Contains(cause[1], "memory"):
		return errMemory
	default:
		return fmt.Errorf("the script's process ended: %s", cause[1])
	}
}

func takeWorker() (*worker, error) {
	select {
	case w := <-idle:
		return w, nil
	default:
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.Command(program, workerArgument)}
	// One thread runs the script, and another watches it.
	w.process.Env, w.process.Stderr = []string{"GOMAXPROCS=2"}, &w.stderr
	in, err := w.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := w.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.tasks, w.outcomes = gob.NewEncoder(in), gob.NewDecoder(out)
	return w, w.process.Start()
}

func (w *worker) kill() {
	_ = w.process.Process.Kill() // It may have ended already.
}
