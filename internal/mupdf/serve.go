package mupdf

import (
	"bufio"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"vlmocr/internal/mupdf/internal/binding"
	"vlmocr/internal/sys/memory"
	"vlmocr/internal/sys/platform"
)

// workerVariable turns a process into a worker.
const workerVariable = "VLMOCR_INTERNAL_MUPDF_WORKER"

// The pipes that a worker inherits. Not stdout: a host program's init may write there.
const (
	requestPipe = iota
	responsePipe
	// parentAlivePipe is never written to. It closes when the parent dies, which a
	// worker that is stuck inside MuPDF would not learn from its requests.
	parentAlivePipe
)

const (
	exitOutOfMemory = 75
	// memoryCheckInterval lets a runaway worker overshoot by some tens of megabytes.
	memoryCheckInterval = 50 * time.Millisecond
)

// init makes any program that imports this package able to be its own worker.
func init() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	// A service manager signals every process, and the parent still needs us to drain.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	go func() {
		_, _ = io.Copy(io.Discard, platform.Inherited(parentAlivePipe))
		os.Exit(0)
	}()
	s := server{documents: map[int64]*workerDocument{}}
	s.serve(bufio.NewReader(platform.Inherited(requestPipe)), platform.Inherited(responsePipe))
	os.Exit(0)
}

// server is the worker's side of the protocol.
type server struct {
	documents   map[int64]*workerDocument
	pixels      []byte
	memoryLimit atomic.Int64
}

func (s *server) serve(requests io.Reader, responses io.Writer) {
	var watchdog *time.Timer
	watchdog = time.AfterFunc(time.Hour, func() {
		if memory.Peak() > s.memoryLimit.Load() {
			os.Exit(exitOutOfMemory)
		}
		watchdog.Reset(memoryCheckInterval)
	})
	for {
		var req request
		var err error
		if req.payload, err = readMessage(requests, &req); err != nil {
			return
		}
		s.memoryLimit.Store(req.MemoryLimit)
		watchdog.Reset(memoryCheckInterval)
		var resp response
		payload, err := s.handle(req, &resp)
		watchdog.Stop()
		if err != nil {
			resp.Error, payload = err.Error(), nil
		}
		if writeMessage(responses, resp, payload) != nil {
			return
		}
	}
}

func (s *server) handle(req request, resp *response) (payload []byte, err error) {
	for _, id := range req.Close {
		if doc := s.documents[id]; doc != nil {
			doc.close()
			delete(s.documents, id)
		}
	}
	if req.Op == opMeasure {
		resp.PeakMemory = memory.Peak()
		return nil, nil
	}
	start := time.Now()
	doc := s.documents[req.Document]
	if req.Open != nil {
		doc = &workerDocument{source: req.Open}
	}
	if doc.Document == nil {
		err := doc.open(req.MaxPixels)
		resp.OpenTime = time.Since(start)
		if err != nil {
			return nil, err
		}
		s.documents[req.Document], resp.Opened = doc, true
	}
	switch req.Op {
	case opDescribe:
		resp.Pages, resp.Repaired = doc.Pages, doc.Repaired
		payload, _ = doc.Describe() // a document is usable without its bookmarks
	case opRead:
		payload, err = doc.Read(req.Page-1, req.MaxObjects, req.MaxPixels)
	case opJPEG:
		payload, err = doc.JPEG(req.Page - 1)
	case opAttachment:
		payload, err = doc.Attachment(req.Object)
	case opRender:
		p := req.Picture
		s.pixels = slices.Grow(s.pixels[:0], p.bytes())[:p.bytes()]
		payload, err = s.pixels, doc.Render(req.Page-1, p.Matrix, p.Width, p.Height, p.Gray, s.pixels)
	default:
		return nil, doc.write(req, resp) // never reopened, which would lose the changes
	}
	resp.Warnings, resp.WorkTime = binding.Warnings(), time.Since(start)-resp.OpenTime
	doc.reopenIfDamaged(resp.Warnings)
	return payload, err
}
