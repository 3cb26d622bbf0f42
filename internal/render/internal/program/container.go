package program

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
)

const (
	engineTimeout = 20 * time.Second
	// nobody is given by number, because an image built from scratch has no names of users.
	nobody = "65534:65534"
)

// Containers runs images on the first container engine that works.
type Containers struct {
	engine func() (string, error)
}

// NewContainers returns a Containers that looks for its engine once, at first need.
func NewContainers() *Containers {
	return &Containers{engine: sync.OnceValues(findEngine)}
}

func findEngine() (string, error) {
	var reasons []string
	for _, engine := range []string{"docker", "podman"} {
		// A client with no daemon behind it is common, so being installed is not enough.
		switch err := runBriefly(engine, "info"); {
		case err == nil:
			return engine, nil
		case errors.Is(err, exec.ErrNotFound):
			reasons = append(reasons, engine+" is not installed")
		default:
			reasons = append(reasons, fmt.Sprintf("'%s info' fails", engine))
		}
	}
	return "", fmt.Errorf("no container engine works (%s)", strings.Join(reasons, ", "))
}

// Image returns the function that runs an image with no network, mount or privilege.
func (c *Containers) Image(image string) (function.Func, error) {
	engine, err := c.engine()
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, in function.Input) (function.Output, error) {
		name := "pkgvar-" + strings.ToLower(rand.Text())
		output, err := Command(engine, "run", "--rm", "--interactive", "--name", name, "--network", "none",
			"--stop-timeout", "0", "--user", nobody, "--security-opt", "no-new-privileges", image)(ctx, in)
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
			// Killing the client does not stop the container.
			err = errors.Join(err, runBriefly(engine, "rm", "--force", name))
		}
		return output, err
	}, nil
}

func runBriefly(name string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	return exec.CommandContext(ctx, name, args...).Run()
}
