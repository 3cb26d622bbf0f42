//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// killChildrenOnCancel gives cmd a process group, so that a wrapper script's children end with it.
func killChildrenOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
