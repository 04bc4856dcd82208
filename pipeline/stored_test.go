package pipeline_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/pipeline"
)

// pictureSent is what a model is shown of a one-page file.
func pictureSent(t *testing.T, content []byte, provider string, dpi float64) []byte {
	t.Helper()
	sent := make(chan []byte, 1)
	server := vlmtest.New(vlmtest.Options{Reply: func(r vlmtest.Request) vlmtest.Reply {
		sent <- r.Images[0].Data
		return vlmtest.Reply{Text: strings.Join(pdftest.Sentences(0, 3), " ")}
	}})
	defer server.Close()
	p, err := pipeline.New(pipeline.Options{Recognizer: "vlm", DPI: dpi, Model: pipeline.ModelOptions{
		Provider: provider, BaseURL: server.BaseURL(provider), LookupKey: func(string) string { return "key" },
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	path := filepath.Join(t.TempDir(), "scan")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Convert(t.Context(), path); err != nil || len(sent) == 0 {
		t.Fatalf("nothing was sent: %v", err)
	}
	return <-sent
}

func TestStoredJPEGIsSentOnlyIfItIsWhatThePageShows(t *testing.T) {
	scan := pdftest.Scan(60, pdftest.Sentences(0, 3)...)
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, scan, nil); err != nil {
		t.Fatal(err)
	}
	stored := encoded.Bytes()
	inPDF := func(before string, after func(*pdftest.Page)) []byte {
		pdf := pdftest.New()
		after(pdf.Page().Raw("%s", before).JPEG(scan, 0, 0, pdftest.Width, pdftest.Height))
		return pdf.Bytes()
	}
	nothing := func(*pdftest.Page) {}
	for name, c := range map[string]struct {
		file   []byte
		stored bool
	}{
		"alone":              {inPDF("", nothing), true},
		"with metadata":      {slices.Concat(stored[:2], []byte("\xFF\xE1\x00\x07place\xFF\xFE\x00\x06note"), stored[2:]), true},
		"with a header":      {slices.Concat(stored[:2], []byte("\xFF\xE0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"), stored[2:]), true},
		"with a thumbnail":   {slices.Concat(stored[:2], []byte("\xFF\xE0\x00\x13JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x01\x01RGB"), stored[2:]), false},
		"with late metadata": {slices.Concat(stored[:len(stored)-2], []byte("\xFF\xE1\x00\x07place\xFF\xD9")), false},
		"with a tail":        {slices.Concat(stored, []byte("a camera's own data")), false},
		"blacked out":        {inPDF("", func(p *pdftest.Page) { p.Fill("0 0 0", 72, 80, 200, 90) }), false},
		"stamped":            {inPDF("", func(p *pdftest.Page) { p.Lines(72, 700, "Received") }), false},
		"clipped":            {inPDF("0 0 300 792 re W n", nothing), false},
		"mirrored":           {inPDF("-1 0 0 1 612 0 cm", nothing), false},
		"faint":              {inPDF("/Faint gs", nothing), false},
		"cropped":            {inPDF("", func(p *pdftest.Page) { p.Entries = "/CropBox[0 300 612 792]" }), false},
		"inverted":           {bytes.Replace(inPDF("", nothing), []byte("/Filter/DCT"), []byte("/Decode[1 0]/Filter/DCT"), 1), false},
	} {
		t.Run(name, func(t *testing.T) {
			sent := pictureSent(t, c.file, "gemini", 0)
			if got := bytes.Equal(sent, stored) || bytes.Equal(sent, c.file); got != c.stored {
				t.Errorf("the stored JPEG was sent: %t", got)
			}
			if bytes.Contains(sent, []byte("place")) || bytes.Contains(sent, []byte("\x06note")) {
				t.Error("its metadata was sent")
			}
		})
	}
}

func TestLargerJPEGIsSentOnlyToAServerThatShrinksIt(t *testing.T) {
	pdf := pdftest.New()
	scan := pdftest.Scan(200, pdftest.Sentences(0, 3)...)
	pdf.Page().JPEG(scan, 0, 0, pdftest.Width, pdftest.Height)
	for name, c := range map[string]struct {
		provider string
		dpi      float64
		stored   bool
	}{
		"at the server's limit":       {"openai", 0, true},
		"made smaller to save tokens": {"openai", 100, false},
		"with no known limit":         {"gemini", 190, false},
	} {
		sent, _, err := image.DecodeConfig(bytes.NewReader(pictureSent(t, pdf.Bytes(), c.provider, c.dpi)))
		if err != nil || (sent.Width == scan.Rect.Dx()) != c.stored {
			t.Errorf("%s: sent an image %d pixels wide, and %v", name, sent.Width, err)
		}
	}
}
