package main

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// fromStdin prepares a conversion with a temporary folder of its own.
func fromStdin(t *testing.T, args ...string) (cmd *exec.Cmd, checkTemp func()) {
	temp := t.TempDir()
	cmd = exec.CommandContext(t.Context(), "vlmocr", append([]string{"convert"}, args...)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir(), "TMPDIR=" + temp, "GORACE=atexit_sleep_ms=0"}, &bytes.Buffer{}
	return cmd, func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("the temporary folder holds %v", left)
		}
	}
}

func TestSignalEndsAWaitForStdin(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		signal syscall.Signal
		head   string
		args   []string
	}{
		{syscall.SIGINT, "%PDF-1.7\n", []string{"-"}},
		{syscall.SIGTERM, `{"schema_version":`, []string{"-"}},
		{syscall.SIGTERM, "a.pdf\n", []string{"--files-from", "-"}},
	} {
		cmd, checkTemp := fromStdin(t, test.args...)
		stdin, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		// More than a pipe holds, so that the write returns only once the command is reading.
		if _, err := stdin.Write(append([]byte(test.head), bytes.Repeat([]byte("\n"), 1<<20)...)); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Process.Signal(test.signal)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("%v during %v: %v, %s", test.signal, test.args, cmd.ProcessState, cmd.Stderr)
		}
		checkTemp()
	}
}

func TestBrokenPipeEndsQuietlyAndLeavesNoCopy(t *testing.T) {
	t.Parallel()
	sample, err := os.ReadFile("../../examples/sample.pdf")
	if err != nil {
		t.Fatal(err)
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	r.Close()
	defer w.Close()
	cmd, checkTemp := fromStdin(t, "-")
	cmd.Stdin, cmd.Stdout = bytes.NewReader(sample), w
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 141 || cmd.Stderr.(*bytes.Buffer).Len() > 0 {
		t.Errorf("%v: %s", cmd.ProcessState, cmd.Stderr)
	}
	checkTemp()
}
