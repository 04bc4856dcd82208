//go:build unix

package platform

import (
	"os"
	"os/exec"
	"syscall"
)

// firstExtraFile follows standard input, output and error.
const firstExtraFile = 3

// Detach puts a command in a process group of its own, which Ctrl-C doesn't reach.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// KillTree kills a detached command and the processes that it has started.
func KillTree(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// Inherit passes files to a detached command, which opens them with [Inherited].
func Inherit(cmd *exec.Cmd, files ...*os.File) { cmd.ExtraFiles = files }

// Inherited returns a file that the parent passed to [Inherit], counting from 0.
func Inherited(n int) *os.File { return os.NewFile(uintptr(firstExtraFile+n), "pipe") }
