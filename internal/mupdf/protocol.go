package mupdf

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"time"
)

type operation string

const (
	opDescribe   operation = "describe"
	opRead       operation = "read"
	opRender     operation = "render"
	opJPEG       operation = "jpeg"
	opAttachment operation = "attachment"
	opMeasure    operation = "measure"

	// These write a PDF; see writer.go.
	opBeginPDF  operation = "begin pdf"
	opCopyPage  operation = "copy page"
	opAddFont   operation = "add font"
	opRemoveOCR operation = "remove ocr"
	opAddText   operation = "add text"
	opSavePDF   operation = "save pdf"
)

// request is one call to a worker, which answers each before it reads the next.
type request struct {
	Op       operation
	Document int64 `json:",omitempty"`
	// Open is set when this worker doesn't have the document open yet.
	Open *openRequest `json:",omitempty"`
	// Close lists documents that are done with.
	Close      []int64  `json:",omitempty"`
	Page       int      `json:",omitempty"`
	Object     int      `json:",omitempty"`
	Picture    *Picture `json:",omitempty"`
	MaxObjects int      `json:",omitempty"`
	MaxPixels  int64    `json:",omitempty"`
	// MemoryLimit, in bytes, ends the worker if it is exceeded during the call.
	MemoryLimit int64

	// payload is sent after the header.
	payload []byte
}

// openRequest has bytes for strings, which JSON would force into UTF-8.
type openRequest struct {
	Path, Password []byte
	Type           string
}

// response comes with a payload: records, pixels or a file.
type response struct {
	Error      string   `json:",omitempty"`
	Opened     bool     `json:",omitempty"`
	Pages      int      `json:",omitempty"`
	Repaired   bool     `json:",omitempty"`
	Warnings   Warnings `json:",omitempty"`
	PeakMemory int64    `json:",omitempty"`
	// Source answers opBeginPDF, and Removed answers opRemoveOCR.
	Source  Source `json:",omitzero"`
	Removed bool   `json:",omitempty"`
	// OpenTime and WorkTime were spent inside MuPDF.
	OpenTime, WorkTime time.Duration
}

// A damaged worker must not make its parent allocate without bound.
const (
	maxHeaderBytes  = 1 << 20
	maxPayloadBytes = 1 << 30
)

var errOversized = errors.New("the message is too large")

// writeMessage writes two lengths, the header as JSON, and the payload.
func writeMessage(w io.Writer, header any, payload []byte) error {
	frame := bytes.NewBuffer(make([]byte, 8, 256))
	if err := json.NewEncoder(frame).Encode(header); err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(frame.Bytes(), uint32(frame.Len()-8))
	binary.LittleEndian.PutUint32(frame.Bytes()[4:], uint32(len(payload)))
	if _, err := w.Write(frame.Bytes()); err != nil || len(payload) == 0 {
		return err
	}
	_, err := w.Write(payload)
	return err
}

func readMessage(r io.Reader, header any) (payload []byte, err error) {
	var lengths [8]byte
	if _, err := io.ReadFull(r, lengths[:]); err != nil {
		return nil, err
	}
	headerBytes, payloadBytes := binary.LittleEndian.Uint32(lengths[:]), binary.LittleEndian.Uint32(lengths[4:])
	if headerBytes > maxHeaderBytes || payloadBytes > maxPayloadBytes {
		return nil, errOversized
	}
	encoded := make([]byte, headerBytes)
	if _, err := io.ReadFull(r, encoded); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, header); err != nil {
		return nil, err
	}
	payload = make([]byte, payloadBytes)
	_, err = io.ReadFull(r, payload)
	return payload, err
}
