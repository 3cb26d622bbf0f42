// Package program runs KRM functions as other processes: executables and containers.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// maxOutputBytes leaves room for a ResourceList's indentation and annotations.
const maxOutputBytes = 2 * krm.MaxPackageBytes

// Command returns the function that runs an executable.
func Command(name string, args ...string) function.Func {
	return func(ctx context.Context, in function.Input) (function.Output, error) {
		// yamledit writes a text that reads back the same, which the YAML library does not for folded strings.
		resourceList, err := yamledit.AppendDocument("", in.ResourceList())
		if err != nil {
			return function.Output{}, err
		}
		ctx, cancel := in.StartClock(ctx)
		defer cancel()
		stdout := &boundedBuffer{onOverflow: cancel}
		var stderr function.Tail

		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(resourceList), stdout, &stderr
		// A child of the function can hold the pipes open after the function has ended.
		cmd.WaitDelay = 5 * time.Second
		killChildrenOnCancel(cmd)

		runErr := cmd.Run()
		output := function.Output{Stderr: stderr.String()}
		if stdout.overflowed {
			return output, fmt.Errorf("printed more than %d MiB", maxOutputBytes>>20)
		}
		if runErr != nil && ctx.Err() != nil {
			return output, context.Cause(ctx)
		}
		nodes, results, err := readOutput(stdout.data.String())
		if output.Results = results; runErr != nil {
			return output, runErr
		}
		if err == nil {
			output.Items, err = in.Returned(nodes)
		}
		if err != nil {
			return output, fmt.Errorf("bad output: %w", err)
		}
		return output, nil
	}
}

// readOutput reads a ResourceList or, as kpt does, a plain stream of resources.
func readOutput(text string) (nodes []*yaml.Node, results fn.Results, err error) {
	if nodes, err = yamledit.Parse(text); err != nil {
		return nil, nil, err
	}
	nodes = slices.DeleteFunc(nodes, yamlnode.IsNull)
	for i, node := range nodes {
		nodes[i] = function.Expand(node)
	}
	if len(nodes) == 1 && slices.Contains([]string{"ResourceList", "List"}, yamlnode.Text(nodes[0], yaml.KindField)) {
		items := yamlnode.Lookup(nodes[0], "items")
		if !yamlnode.IsNull(items) && !yamlnode.IsList(items) {
			err = errors.New("items is not a list")
		}
		return yamlnode.Items(items), function.ReadResults(nodes[0]), err
	}
	return nodes, nil, nil
}

type boundedBuffer struct {
	data       bytes.Buffer
	overflowed bool
	onOverflow func()
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.data.Len()+len(data) > maxOutputBytes {
		b.overflowed = true
		b.onOverflow()
		return 0, io.ErrShortWrite
	}
	return b.data.Write(data)
}
