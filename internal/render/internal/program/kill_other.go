//go:build !unix

package program

import "os/exec"

// killChildrenOnCancel leaves the default, which ends only the process itself.
func killChildrenOnCancel(*exec.Cmd) {}
