package preprocess

import (
	"math"
	"math/rand/v2"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/pdftest"
)

func sheetOfText() raster.Plane {
	return raster.PlaneOf(pdftest.Scan(100, pdftest.Sentences(4, 36)...))
}

// photograph shows a sheet with its corners at the given places, on a desk, with grain and uneven light.
func photograph(sheet raster.Plane, corners [4]raster.Point, desk byte) (photo raster.Plane, toPhoto raster.Transform) {
	photo = raster.NewPlane(1100, 1300, 1)
	toPhoto = raster.Scale(1/float64(sheet.Width), 1/float64(sheet.Height)).Then(raster.FromUnitSquare(corners))
	raster.Warp(photo, sheet, toPhoto, desk)
	random := rand.New(rand.NewPCG(1, 2))
	for i, gray := range photo.Pix {
		photo.Pix[i] = byte(float64(gray)*(0.9-0.15*float64(i%photo.Stride)/float64(photo.Width)) + 8*random.Float64())
	}
	return photo, toPhoto
}

func quad(c ...float64) (corners [4]raster.Point) {
	for i := range corners {
		corners[i] = raster.Point{X: c[2*i], Y: c[2*i+1]}
	}
	return corners
}

func applyDefault(t testing.TB, p raster.Plane) Frame {
	chain, err := Parse("")
	if err != nil {
		t.Fatal(err)
	}
	_, frame := chain.For("").Apply(p.Image())
	return frame
}

func TestPhotographsAreRectified(t *testing.T) {
	sheet := sheetOfText()
	for name, c := range map[string]struct {
		corners [4]raster.Point
		desk    byte
		cropped bool
	}{
		"from the side":          {quad(110, 60, 980, 200, 1020, 1100, 60, 1240), 70, true},
		"from below":             {quad(220, 130, 900, 110, 1060, 1220, 50, 1250), 110, true},
		"sideways":               {quad(1040, 230, 990, 1120, 60, 1030, 110, 330), 70, true},
		"a corner out of frame":  {quad(130, 90, 1130, -20, 1020, 1200, 90, 1150), 70, true},
		"on a desk of its shade": {quad(110, 60, 980, 160, 1000, 1140, 80, 1240), 255, false},
	} {
		photo, toPhoto := photograph(sheet, c.corners, c.desk)
		frame := applyDefault(t, photo)
		m := toPhoto.Then(frame.FromSource)
		for _, y := range []float64{120, 700} { // the first line and about the last
			x0, y0 := m.Point(100, y)
			x1, y1 := m.Point(600, y)
			if angle := math.Atan2(y1-y0, x1-x0) * 180 / math.Pi; math.Abs(angle) > 0.5 {
				t.Errorf("%s: the line at %g runs at %.1f°", name, y, angle)
			}
		}
		x0, y0 := m.Point(100, 120)
		x1, y1 := m.Point(100, 700)
		if lean := (x1 - x0) / (y1 - y0); math.Abs(lean) > 0.02 {
			t.Errorf("%s: the margin leans by %.3f", name, lean)
		}
		covered := m.Box(document.Box{X1: float64(sheet.Width), Y1: float64(sheet.Height)}).Area() / float64(frame.Width*frame.Height)
		if c.cropped && math.Abs(covered-1) > 0.06 {
			t.Errorf("%s: the sheet covers %.2f of the result", name, covered)
		}
		if x, y := m.Then(m.Inverse()).Point(300, 400); math.Hypot(x-300, y-400) > 1e-6 {
			t.Errorf("%s: a point comes back at %g, %g", name, x, y)
		}
	}
}

func TestTextBesideTheSheetIsNotCroppedAway(t *testing.T) {
	photo, _ := photograph(sheetOfText(), quad(160, 260, 940, 320, 960, 1180, 120, 1240), 110)
	label := raster.PlaneOf(pdftest.Scan(150, "Box 12, folder 7"))
	for y := range 240 { // light on the dark desk
		for x, gray := range label.Row(y)[:1000] {
			photo.Row(y)[x] = max(photo.Row(y)[x], 255-gray)
		}
	}
	frame := applyDefault(t, photo)
	if x, y := frame.FromSource.Point(200, 150); frame.FromSource.IsAffine() || x < 0 || y < 0 {
		t.Errorf("the label is at %g, %g in %+v", x, y, frame)
	}
}

func TestScansAndSlidesKeepTheirGeometry(t *testing.T) {
	sheet := sheetOfText()
	bordered, _ := photograph(sheet, quad(40, 40, 1060, 40, 1060, 1260, 40, 1260), 20)
	yellowed, _ := photograph(sheet, quad(0, 0, 1100, 0, 1100, 1300, 0, 1300), 255)
	panel, _ := photograph(sheet, quad(200, 300, 800, 300, 800, 1076, 200, 1076), 40)
	// Level text on a light shape that only looks like a sheet in perspective.
	slide, _ := photograph(raster.PlaneOf(pdftest.Scan(100)), quad(60, 40, 1040, 160, 1060, 1140, 40, 1260), 60)
	for y := range 800 {
		for x, gray := range sheet.Row(y) {
			slide.Row(y + 200)[x+100] = min(slide.Row(y + 200)[x+100], gray)
		}
	}
	for name, p := range map[string]raster.Plane{"white": sheet, "dark border": bordered, "yellowed": yellowed, "slide": slide, "panel": panel, "one pixel": raster.NewPlane(1, 1, 1), "a strip": raster.NewPlane(3000, 2, 1)} {
		if frame := applyDefault(t, p); frame != (Frame{raster.Shift(0, 0), p.Width, p.Height}) {
			t.Errorf("%s: %+v", name, frame)
		}
	}
}

func TestDefaultChainKeepsItsCacheKey(t *testing.T) {
	if chain, _ := Parse(""); chain.For("").String() != "auto-orient=0,deskew=0" {
		t.Error(chain.For("").String())
	}
}

func BenchmarkPhotograph(b *testing.B) {
	for name, desk := range map[string]byte{"by its edges": 70, "by its text": 255} {
		photo, _ := photograph(sheetOfText(), quad(110, 60, 980, 160, 1000, 1140, 80, 1240), desk)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				applyDefault(b, photo)
			}
		})
	}
}
