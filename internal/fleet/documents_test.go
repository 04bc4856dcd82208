package fleet

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/output"
)

func tablesPDF(count int) []byte {
	pdf := pdftest.New()
	for range count {
		pdf.Page().Lines(72, 80, pdftest.Sentences(1, 2)...).Grid(200, []float64{72, 200, 300}, []string{"Ship", "Tons"}, []string{"Tern", "12"}, []string{"Skua", "30"}).Lines(72, 400, pdftest.Sentences(2, 2)...)
	}
	return pdf.Bytes()
}

func TestDocumentsAreNeitherOverwrittenNorConvertedAgain(t *testing.T) {
	for _, inBucket := range []bool{false, true} {
		t.Run(map[bool]string{false: "in folders", true: "in a bucket"}[inBucket], func(t *testing.T) {
			h := newHarness(t, vlmtest.Options{})
			if inBucket {
				h.useBucket()
			}
			h.opts.Output.Formats = []output.Format{output.PDF, output.CSV}
			users := book(2, 1, 0)
			h.write("in/a/ships.pdf", tablesPDF(3))
			h.write("in/taken.pdf", book(1, 1, 0))
			h.write("out/taken.pdf", users)
			e := h.run()
			kept, _ := os.ReadFile(h.path("out/taken.pdf"))
			if err := e.files["taken.pdf"].Err; err == nil || !strings.Contains(err.Error(), "not written by vlmocr") || !bytes.Equal(kept, users) {
				t.Errorf("the user's file gave %v", err)
			}
			if tables := e.files["a/ships.pdf"].Summary.Tables; tables != 3 {
				t.Errorf("it has %d tables", tables)
			}

			h.write("in/a/ships.pdf", tablesPDF(2))
			h.run()
			want := []string{"a/ships.csv", "a/ships.pdf", "a/ships.table-2.csv", "taken.pdf"}
			if got := slices.Sorted(maps.Keys(h.readTree(h.path("out")))); !slices.Equal(got, want) {
				t.Errorf("with a table less, the output has %q", got)
			}

			h.spec.Input = h.output
			e = h.run()
			if err := e.files["taken.pdf"].Err; len(e.files) != 1 || err == nil || !strings.Contains(err.Error(), "is an input") {
				t.Errorf("the output as input gave %v", e.files)
			}
		})
	}
}
