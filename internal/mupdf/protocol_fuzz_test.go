package mupdf

import (
	"bytes"
	"testing"
)

func FuzzReadMessage(f *testing.F) {
	for _, header := range []any{
		request{Op: opRender, Page: 2, Open: &openRequest{Path: []byte("a\xff.pdf")}, Picture: &Picture{}, Close: []int64{1}},
		response{Pages: 3, Warnings: []string{"broken"}, WorkTime: 5},
	} {
		var frame bytes.Buffer
		if err := writeMessage(&frame, header, []byte("payload")); err != nil {
			f.Fatal(err)
		}
		f.Add(frame.Bytes())
	}
	f.Add([]byte("a host program's own output"))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkMessage[request](t, data)
		checkMessage[response](t, data)
	})
}

// checkMessage expects a message that is accepted to end where its frame does, and
// to be accepted again when it is passed on.
func checkMessage[Header any](t *testing.T, data []byte) {
	var header Header
	in := bytes.NewReader(data)
	payload, err := readMessage(in, &header)
	if err != nil {
		return
	}
	if !bytes.HasSuffix(data[:len(data)-in.Len()], payload) {
		t.Errorf("the payload %q is not the end of what was read", payload)
	}
	var frame bytes.Buffer
	if err := writeMessage(&frame, header, payload); err != nil {
		t.Fatal(err)
	}
	if again, err := readMessage(&frame, new(Header)); err != nil || !bytes.Equal(again, payload) || frame.Len() > 0 {
		t.Errorf("passed on, %+v gives %q and %v", header, again, err)
	}
}
