package sdk

import (
	"encoding/base64"
	"io"
)

// base64Reader encodes as it is read, so that a request that waits for its answer holds
// no second copy of its pictures.
type base64Reader struct {
	data []byte
	// encoded is the part of buffer that is still to be read.
	buffer, encoded []byte
}

// base64Piece is a multiple of 3, so that only the last piece is padded.
const base64Piece = 24 << 10

func (r *base64Reader) Read(p []byte) (int, error) {
	if len(r.encoded) == 0 {
		if len(r.data) == 0 {
			return 0, io.EOF
		}
		n := min(len(r.data), base64Piece)
		r.buffer = base64.StdEncoding.AppendEncode(r.buffer[:0], r.data[:n])
		r.data, r.encoded = r.data[n:], r.buffer
	}
	n := copy(p, r.encoded)
	r.encoded = r.encoded[n:]
	return n, nil
}
