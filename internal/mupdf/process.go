package mupdf

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"vlmocr/internal/sys/platform"
	"vlmocr/internal/sys/problem"
)

// process is the parent's end of one running worker.
type process struct {
	cmd                              *exec.Cmd
	requests, responses, parentAlive *os.File
	reader                           *bufio.Reader
	stopped                          sync.Once
}

// keepFreedMemory has glibc reuse the memory of one page's fonts and pictures for the
// next. By default it hands that back to the system, and faults it in again. Huge pages
// save most of the faults that remain.
const keepFreedMemory = "GLIBC_TUNABLES=glibc.malloc.mmap_threshold=16777216:glibc.malloc.trim_threshold=33554432:" +
	"glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304"

func startProcess(executable string) (*process, error) {
	if executable == "" {
		var err error
		if executable, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	var reads, writes [3]*os.File
	for i := range reads {
		var err error
		if reads[i], writes[i], err = os.Pipe(); err != nil {
			closeFiles(append(reads[:i:i], writes[:i]...)...)
			return nil, err
		}
	}
	p := &process{cmd: exec.Command(executable), requests: writes[0], responses: reads[1], parentAlive: writes[2]}
	p.reader = bufio.NewReader(p.responses)
	widenPipe(writes[1])
	p.cmd.Env = append(os.Environ(), workerVariable+"=1", "GOMAXPROCS=1", keepFreedMemory)
	// Its own group keeps Ctrl-C from reaching it before the parent has decided.
	platform.Detach(p.cmd)
	inherited := []*os.File{requestPipe: reads[0], responsePipe: writes[1], parentAlivePipe: reads[2]}
	platform.Inherit(p.cmd, inherited...)
	err := p.cmd.Start()
	closeFiles(inherited...)
	if err != nil {
		closeFiles(p.requests, p.responses, p.parentAlive)
		return nil, err
	}
	return p, nil
}

// errDiedIdle says that a request never reached its worker, and so is not to blame.
var errDiedIdle = errors.New("a MuPDF worker has ended")

// call makes one round trip. After an error the process is gone.
func (p *process) call(req request, opts Options) (resp response, payload []byte, err error) {
	req.MemoryLimit = opts.MemoryLimit
	deadline := time.AfterFunc(opts.Timeout, p.stop) // pipes have no deadlines on Windows
	if err = writeMessage(p.requests, req, req.payload); err == nil {
		payload, err = readMessage(p.reader, &resp)
	}
	timedOut := !deadline.Stop()
	if err == nil && !timedOut {
		return resp, payload, nil
	}
	p.stop()
	switch {
	case timedOut:
		err = problem.Limit.Errorf("MuPDF took longer than %s; raise --page-timeout to give it more", opts.Timeout)
	case platform.IsBrokenPipe(err):
		err = fmt.Errorf("%w (%s)", errDiedIdle, p.cmd.ProcessState)
	case p.cmd.ProcessState.ExitCode() == exitOutOfMemory:
		err = problem.Limit.Errorf("MuPDF needed more than %d MB of memory; raise --worker-memory to give it more", opts.MemoryLimit>>20)
	default:
		err = fmt.Errorf("MuPDF crashed (%s)", p.cmd.ProcessState)
	}
	return response{}, nil, err
}

// stop kills the worker, which has nothing to save, and waits for it to go.
func (p *process) stop() {
	p.stopped.Do(func() {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
		closeFiles(p.requests, p.responses, p.parentAlive)
	})
}

func closeFiles(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}
