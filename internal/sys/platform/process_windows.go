package platform

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// handleVariable, with a number, names the environment variable that has an inherited handle.
const handleVariable = "VLMOCR_INTERNAL_HANDLE_"

// Detach puts a command in a process group of its own, which Ctrl-C doesn't reach.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// KillTree kills a detached command and the processes that it has started.
func KillTree(cmd *exec.Cmd) error {
	if exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
		return nil
	}
	return cmd.Process.Kill()
}

// Inherit passes pipes to a detached command, which opens them with [Inherited].
func Inherit(cmd *exec.Cmd, files ...*os.File) {
	for n, file := range files {
		cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(file.Fd()))
		cmd.Env = append(cmd.Environ(), fmt.Sprintf("%s%d=%d", handleVariable, n, file.Fd()))
	}
}

// Inherited returns a pipe that the parent passed to [Inherit], counting from 0.
func Inherited(n int) *os.File {
	handle, _ := strconv.ParseUint(os.Getenv(handleVariable+strconv.Itoa(n)), 10, 64) // reading an invalid one fails
	return os.NewFile(uintptr(handle), "pipe")
}
