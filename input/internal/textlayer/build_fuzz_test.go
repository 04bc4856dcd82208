package textlayer

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"testing"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
)

func seedRecords(f *testing.F, runFlags, glyphFlags uint16, letters string) []byte {
	type v = [4]float32
	text := func(s string) display.Record {
		r := display.Record{Kind: display.String, Value: uint32(len(s))}
		if _, err := binary.Decode(append([]byte(s), make([]byte, 16)...), binary.NativeEndian, &r.V); err != nil {
			f.Fatal(err)
		}
		return r
	}
	list := display.List{
		{Kind: display.Page, V: v{0, 0, 612, 792}},
		{Kind: display.Label}, text("iv"),
		{Kind: display.Font, Flags: display.Bold}, text("Helvetica"),
		{Kind: display.Image, Value: 300, V: v{0, 0, 612, 792}},
		{Kind: display.Clip, V: v{10, 10, 600, 700}},
		{Kind: display.BeginTag, Flags: 1, Value: 2},
		{Kind: display.Run, Flags: runFlags, Value: 0xff000000, V: v{10, 0, 0, -10}},
	}
	x := float32(72)
	for _, c := range letters {
		list = append(list, display.Record{Kind: display.Glyph, Flags: glyphFlags, Value: uint32(c), V: v{x, 100, 0.5}})
		x += 5
	}
	list = append(list, display.List{
		{Kind: display.BeginActual}, text("fi"), {Kind: display.Glyph, Value: 'x', V: v{x, 100, 0.5}}, {Kind: display.EndActual},
		{Kind: display.EndTag},
		{Kind: display.Rule, Value: 0xff000000, V: v{72, 97, 100, 97.5}},
		{Kind: display.Shape, Flags: display.Filled | display.Rect | display.Opaque, Value: 0xffffffff, V: v{90, 90, 120, 110}},
		{Kind: display.Link, V: v{72, 90, 90, 102}}, text("https://a.b"),
		{Kind: display.SmallPath, Value: 0xff000000, V: v{60, 92, 69, 101}}, text("\x06\x00\x00\xff\x00\xff\xff\x00\xff\x00\x00"),
		{Kind: display.GlyphInfo, V: v{0xFFFD, 0.5}}, text("fi"),
		{Kind: display.GlyphInfo, Value: 1, V: v{'f', 0.3}}, {Kind: display.Bitmap, V: v{0, -10, 10, 0}}, text("\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"),
		{Kind: display.Comment, V: v{72, 90, 90, 102}}, text("Why?"), {Kind: display.Marked, V: v{72, 90, 90, 102}},
		{Kind: display.Fields},
		{Kind: display.Checkbox, Value: 1, V: v{50, 90, 60, 100}},
	}...)
	data, err := binary.Append(nil, binary.NativeEndian, list)
	if err != nil {
		f.Fatal(err)
	}
	return data
}

// FuzzBuild simulates a corrupt worker, or a file with extreme numbers.
func FuzzBuild(f *testing.F) {
	f.Add(seedRecords(f, 0, 0, "One twó"))
	f.Add(seedRecords(f, display.Invisible, 0, "אב 12"))
	f.Add(seedRecords(f, display.Vertical, 0, "縦書き"))
	f.Add(seedRecords(f, 0, display.CodeOnly, "\x01\x02 \x03"))
	f.Add(seedRecords(f, 0, 0, "िकसान น้ำ"))
	f.Add(seedRecords(f, 0, 0, "□x W O R K"))
	f.Add(seedRecords(f, 0, 0, "漢じ)%1א"))
	f.Fuzz(func(t *testing.T, data []byte) {
		page := document.NewPage(1)
		if err := Build(t.Context(), display.Parse(bytes.Clone(data)), page); err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal(page); err != nil {
			t.Errorf("the page cannot be written: %v", err)
		}
		for _, w := range page.Layer.Words {
			size := w.Box.Width() + w.Box.Height() + w.Size
			if w.Text == "" || !utf8.ValidString(w.Text) || w.Font == nil || math.IsNaN(size) || math.IsInf(size, 0) || w.Link != "" && !isSafeAddress(w.Link) {
				t.Errorf("malformed word %+v", w)
			}
		}
	})
}
