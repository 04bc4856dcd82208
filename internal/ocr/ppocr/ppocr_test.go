package ppocr

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
)

func paint(p raster.Plane, gray byte, rects ...image.Rectangle) raster.Plane {
	for _, r := range rects {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				p.Row(y)[x] = gray
			}
		}
	}
	return p
}

func TestDecodeMergesRepeatsButNotAcrossABlank(t *testing.T) {
	got := decode([]float32{0.1, 0.6, 0.3, 0, 0.9, 0.1, 1, 0, 0, 0.3, 0.4, 0.3, 0.2, 0, 0.8}, []string{"", "a", "b"})
	if want := []character{{"a", 4, 0.9, "", 0.3}, {"a", 28, 0.4, "", 0.3}, {"b", 36, 0.8, "", 0.8}}; !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestWordBoxesFitTheGlyphs(t *testing.T) {
	crop := paint(raster.NewPlane(300, lineHeight, 1), 255, image.Rect(0, 0, 300, lineHeight))
	paint(crop, 0, image.Rect(10, 12, 50, 36), image.Rect(62, 12, 80, 36), image.Rect(150, 0, 152, lineHeight), image.Rect(200, 12, 220, 36))
	// The recognizer outputs no space before the 7, which follows a table's ruling line.
	chars := []character{{"t", 20, 1, "", 0}, {"o", 36, 1, "", 0}, {" ", 52, 1, "", 0}, {"a", 68, 1, "", 0}, {"7", 212, 0.6, "", 0}}
	line := reading{box: lineBox{x: 1150, y: 500, length: 300, height: lineHeight}, size: fullSize, chars: chars, inked: inkedColumns(crop)}.line()
	got := ""
	for _, w := range line.Words {
		got += fmt.Sprintf("%s %g-%g; ", w.Text, w.Box.X0, w.Box.X1)
	}
	if got != "to 1010-1050; a 1062-1080; 7 1200-1220; " || math.Abs(line.Score-0.9) > 1e-6 {
		t.Error(got, line.Score)
	}
}

func TestMissedSpaceNeedsBothAGapAndSomeProbability(t *testing.T) {
	crop := paint(raster.NewPlane(100, lineHeight, 1), 255, image.Rect(0, 0, 100, lineHeight))
	inked := inkedColumns(paint(crop, 0, image.Rect(10, 12, 30, 36), image.Rect(39, 12, 60, 36), image.Rect(62, 12, 80, 36)))
	for _, c := range []struct {
		text       string
		spaceScore float32
		words      int
	}{{"abc", 0.3, 2}, {"abc", 0.01, 1}, {"117", 0.3, 1}} {
		r := reading{box: lineBox{length: 100, height: lineHeight}, size: fullSize, inked: inked}
		for i, x := range []int{20, 52, 68} {
			r.chars = append(r.chars, character{text: c.text[i : i+1], x: x, score: 1, spaceScore: c.spaceScore})
		}
		if words := r.line().Words; len(words) != c.words {
			t.Errorf("%+v: %v", c, words)
		}
	}
}

func TestRightToLeftWordsAreInLogicalOrder(t *testing.T) {
	for seen, want := range map[string]string{"abc": "abc", "١٢٣": "١٢٣", "\u0628\u0627\u062a\u0643": "\u0643\u062a\u0627\u0628", "1.5\u0628\u0627": "\u0627\u06281.5"} {
		if got := logicalOrder(strings.Split(seen, "")); got != want {
			t.Errorf("%+q: %+q", seen, got)
		}
	}
}

func TestFindLineBoxes(t *testing.T) {
	probMap := func() raster.Plane {
		p := paint(raster.NewPlane(320, 128, 1), 230, image.Rect(10, 10, 100, 16), image.Rect(120, 10, 200, 16), image.Rect(10, 24, 200, 30), image.Rect(300, 10, 306, 100))
		return paint(paint(p, 230, image.Rect(50, 100, 51, 101)), 70, image.Rect(10, 60, 100, 66)) // a speck, and a faint patch
	}
	if apart := findLineBoxes(probMap(), DefaultBorder, DefaultMerge); len(apart) != 4 || apart[2].turn != 1 || apart[0].x != 55 || apart[0].height < 14 {
		t.Errorf("%+v", apart)
	}
	if merged := findLineBoxes(probMap(), 0, 4); len(merged) != 3 || math.Round(merged[0].length) != 190 || math.Round(merged[0].height) != 6 {
		t.Errorf("%+v", merged)
	}
}

func TestSkewedLineGetsASkewedBox(t *testing.T) {
	probMap := raster.NewPlane(320, 128, 1)
	for x := 10; x < 300; x++ {
		paint(probMap, 230, image.Rect(x, 20+x/10, x+1, 26+x/10))
	}
	if s := findLineBoxes(probMap, 0, 0); len(s) != 1 || math.Abs(s[0].skew-5.7) > 0.2 || s[0].height > 8 {
		t.Errorf("%+v", s)
	}
}

func TestBatchesGroupLinesOfSimilarWidth(t *testing.T) {
	widths := []int{96, 904, 104, 880, 48, 96}
	if got := fmt.Sprint(makeBatches(widths, onnx.CPU)); got != "[{[1] 1 904} {[3] 1 880} {[2 0 5] 3 104} {[4] 1 48}]" {
		t.Error(got)
	}
	// On CUDA the shapes come from a short list.
	if got := fmt.Sprint(makeBatches(widths, onnx.CUDA)); got != "[{[1 3] 4 1024} {[2 0 5 4] 16 256}]" {
		t.Error(got)
	}
}

func TestTilesCoverTheImageOnce(t *testing.T) {
	area := 0
	for _, tile := range splitIntoTiles(1312, 4000) {
		if area += tile.Dx() * tile.Dy(); tile.Dx() > maxTile || tile.Dy() > maxTile || tile.Dx()%sizeMultiple+tile.Dy()%sizeMultiple != 0 {
			t.Error(tile)
		}
	}
	if area != 1312*4000 {
		t.Error(area)
	}
}

func TestAlphabetIsReadLiterally(t *testing.T) {
	path := filepath.Join(t.TempDir(), "inference.yml")
	_ = os.WriteFile(path, []byte("PostProcess:\n  name: CTCLabelDecode\n  character_dict:\n  - '!'\n  - ''''\n  - 0\n  - ~\n  - y\n  - \u3000\n"), 0o600)
	if got, err := readAlphabet(path); err != nil || !slices.Equal(got, []string{"", "!", "'", "0", "~", "y", "\u3000", " "}) {
		t.Errorf("%q, %v", got, err)
	}
}
