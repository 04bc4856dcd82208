package server

import (
	"io"
	"net/http"
	"time"
)

// pace is the least that a client must keep up, as it holds a place in the queue. One
// timeout for a whole transfer would be too short for a book, or no bound on a trickle.
type pace struct {
	// patience is the longest pause, and the head start on the rate.
	patience       time.Duration
	bytesPerSecond float64
}

// defaultPace is met by a poor mobile connection.
var defaultPace = pace{patience: 30 * time.Second, bytesPerSecond: 32 << 10}

// deadline is when more must have moved, after so many bytes since start.
func (p pace) deadline(start time.Time, moved int) time.Time {
	earned := time.Duration(float64(moved) / p.bytesPerSecond * float64(time.Second))
	return start.Add(min(earned, time.Since(start)) + p.patience)
}

// pacedBody fails with os.ErrDeadlineExceeded once the client falls behind.
type pacedBody struct {
	io.ReadCloser
	pace       pace
	connection *http.ResponseController
	start      time.Time
	moved      int
	ended      bool
}

func (p pace) body(w http.ResponseWriter, r *http.Request) *pacedBody {
	return &pacedBody{ReadCloser: r.Body, pace: p, connection: http.NewResponseController(w), start: time.Now()}
}

func (b *pacedBody) Read(buffer []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	_ = b.connection.SetReadDeadline(b.pace.deadline(b.start, b.moved))
	n, err := b.ReadCloser.Read(buffer)
	b.moved += n
	if err == io.EOF {
		// From here on net/http watches for a hang-up, and would take a timeout for one.
		b.ended = true
		_ = b.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}

// writeBytes is a few seconds' worth at the default pace.
const writeBytes = 128 << 10

func (p pace) write(w http.ResponseWriter, data []byte) error {
	connection := http.NewResponseController(w)
	for start, moved := time.Now(), 0; ; {
		_ = connection.SetWriteDeadline(p.deadline(start, moved))
		n, err := w.Write(data[moved:min(moved+writeBytes, len(data))])
		if moved += n; err != nil {
			return err
		}
		if moved == len(data) {
			return connection.Flush()
		}
	}
}
