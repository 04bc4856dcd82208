package server

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// minRate is the slowest transfer allowed, because a client holds a slot in the queue. A single
// timeout would be too short for a large file, or too long for a stalled one.
type minRate struct {
	// grace is the longest pause, and how far a transfer may lag behind the rate.
	grace          time.Duration
	bytesPerSecond float64
}

// defaultMinRate is met by a poor mobile connection.
var defaultMinRate = minRate{grace: 30 * time.Second, bytesPerSecond: 32 << 10}

// deadline is the time by which more data must arrive, given the bytes transferred since start.
func (p minRate) deadline(start time.Time, transferred int) time.Time {
	earned := time.Duration(float64(transferred) / p.bytesPerSecond * float64(time.Second))
	return start.Add(min(earned, time.Since(start)) + p.grace)
}

// rateCheckedBody fails with os.ErrDeadlineExceeded once the client falls behind.
type rateCheckedBody struct {
	io.ReadCloser
	minRate     minRate
	connection  *http.ResponseController
	start       time.Time
	transferred int
	ended       bool
}

func (p minRate) body(w http.ResponseWriter, r *http.Request) *rateCheckedBody {
	return &rateCheckedBody{ReadCloser: r.Body, minRate: p, connection: http.NewResponseController(w), start: time.Now()}
}

func (b *rateCheckedBody) Read(buffer []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	_ = b.connection.SetReadDeadline(b.minRate.deadline(b.start, b.transferred))
	n, err := b.ReadCloser.Read(buffer)
	b.transferred += n
	if errors.Is(err, io.EOF) {
		// From here on net/http watches for a disconnect, and would mistake a timeout for one.
		b.ended = true
		_ = b.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}

// writeBytes is a few seconds' worth at the default rate.
const writeBytes = 128 << 10

func (p minRate) write(w http.ResponseWriter, body io.Reader) error {
	connection := http.NewResponseController(w)
	for start, transferred := time.Now(), 0; ; {
		_ = connection.SetWriteDeadline(p.deadline(start, transferred))
		n, err := io.CopyN(w, body, writeBytes)
		if transferred += int(n); errors.Is(err, io.EOF) {
			return connection.Flush()
		} else if err != nil {
			return err
		}
	}
}
