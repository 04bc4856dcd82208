package mupdf

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeBytes is the most that Linux grants by default. It holds a whole page of
// records, so that the worker doesn't wait for its parent to read them.
const pipeBytes = 1 << 20

func widenPipe(f *os.File) { _, _ = unix.FcntlInt(f.Fd(), unix.F_SETPIPE_SZ, pipeBytes) }
