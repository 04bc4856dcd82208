package memory

import (
	"bytes"
	"fmt"
	"os"
)

// peak reads /proc, because getrusage reports the parent's peak if that was larger at the time
// of the exec.
func peak() int64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kibibytes int64
	_, _ = fmt.Fscan(bytes.NewReader(line), &kibibytes)
	return kibibytes << 10
}
