//go:build integration

package integration

import (
	"math"
	"os"
	"slices"
	"testing"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/crop"
	"vlmocr/internal/onnx/graph"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/testutil/pdftest"
)

func cpuRuntime(t *testing.T) onnx.Runtime {
	library := os.Getenv("TEST_ONNXRUNTIME")
	if library == "" {
		t.Skip("run make test-integration, which installs ONNX Runtime and the models")
	}
	return onnx.Runtime{Library: library, Device: onnx.CPU}
}

// runBothWays runs a model on crops that Go makes, and on those that the graph for CUDA makes.
func runBothWays(t *testing.T, model onnx.Model, n crop.Normalization, pixels raster.Plane, batch crop.Batch) (outputs [2]onnx.Tensor, crops [2][]raster.Plane) {
	t.Helper()
	inGo, err := crop.Open(cpuRuntime(t), model, n)
	if err != nil {
		t.Fatal(err)
	}
	defer inGo.Close()
	inGraph, err := crop.OpenGraph(cpuRuntime(t), model, n, batch)
	if err != nil {
		t.Fatal(err)
	}
	defer inGraph.Close()
	img := &crop.Image{Plane: pixels}
	defer img.Close()
	for i, m := range []*crop.Model{inGo, inGraph} {
		for range 2 { // the second run reads the copy that the first uploaded
			var b crop.Buffers
			if crops[i], err = m.Run(t.Context(), img, batch, &b); err != nil {
				t.Fatal(err)
			}
			outputs[i] = b.Output
		}
	}
	if !slices.Equal(outputs[0].Shape, outputs[1].Shape) {
		t.Fatal(outputs[0].Shape, outputs[1].Shape)
	}
	return outputs, crops
}

func TestCropGraphMatchesGo(t *testing.T) {
	identity := onnx.Model{Inputs: []string{"x"}, Outputs: []string{"y"}, Edit: func(g *graph.Model) {
		g.Output("y", graph.Float32, g.Input("x", graph.Float32))
	}}
	page := raster.PlaneOf(pdftest.Scan(200, pdftest.Sentences(1, 6)...))
	page.Width -= 7 // so that its rows have padding
	at := raster.Shift(-200, -222)
	batch := crop.Batch{Rows: 6, Height: 48, Width: 320, Fill: 90, Crops: []crop.Crop{
		{FromImage: at, Width: 320},
		{FromImage: at.Then(raster.Scale(2.3, 1.7)), Width: 200},
		{FromImage: at.Then(raster.Rotation(4)).Then(raster.Scale(0.3, 0.45)), Width: 311},
		{FromImage: at.Then(raster.Rotation(270)).Then(raster.Shift(0, 48)), Width: 100},
		{FromImage: raster.Shift(30.3, 10.3).Then(raster.Scale(0.2, 0.2)), Width: 320}, // partly outside the page
	}}
	n := crop.Normalization{Mean: [3]float32{0.485, 0.456, 0.406}, Std: [3]float32{0.229, 0.224, 0.225}}
	outputs, crops := runBothWays(t, identity, n, page, batch)
	const levels = 2.0 // Go's weights have 8 bits
	for i, want := range outputs[0].Data {
		if got := outputs[1].Data[i]; !(math.Abs(float64(got-want)) <= 1.01*levels/255/0.224) {
			t.Fatalf("element %d is %g, and %g in Go", i, got, want)
		}
	}
	for i, want := range crops[0] {
		if slices.Min(want.Pix) > 200 {
			t.Errorf("crop %d shows nothing", i)
		}
		for y := range want.Height {
			if !slices.EqualFunc(crops[1][i].Row(y), want.Row(y), func(a, b byte) bool { return max(a, b)-min(a, b) <= levels }) {
				t.Fatalf("row %d of crop %d differs", y, i)
			}
		}
	}
}

func TestCropGraphAheadOfPPOCR(t *testing.T) {
	cpuRuntime(t)
	store, page := newStore(t), raster.PlaneOf(pdftest.Scan(200, pdftest.Sentences(1, 6)...))
	detector, recognizer, _ := modelstore.ForOCR(modelstore.DefaultTier, nil)
	half := crop.Normalization{Mean: [3]float32{0.5, 0.5, 0.5}, Std: [3]float32{0.5, 0.5, 0.5}}
	for _, c := range []struct {
		model modelstore.Model
		batch crop.Batch
	}{
		{detector, crop.Batch{Rows: 1, Height: 256, Width: 512, Fill: 255, Crops: []crop.Crop{{FromImage: raster.Scale(0.4, 0.4), Width: 512}}}},
		{recognizer, crop.Batch{Rows: 2, Height: 48, Width: 512, Fill: 255, Crops: []crop.Crop{{FromImage: raster.Shift(-190, -213).Then(raster.Scale(1.2, 1.2)), Width: 480}}}},
	} {
		model := onnx.Model{Path: store.Path(c.model, modelstore.Graph), Inputs: []string{"x"}, Outputs: []string{"fetch_name_0"}}
		outputs, _ := runBothWays(t, model, half, page, c.batch)
		var difference, sum float64
		for i, want := range outputs[0].Data {
			difference, sum = difference+math.Abs(float64(outputs[1].Data[i]-want)), sum+float64(want)
		}
		if !(sum > 100 && difference < 0.02*sum) {
			t.Errorf("%s: the outputs differ by %g of %g", c.model.Name, difference, sum)
		}
	}
}

func TestRecognizerHasTheFormThatIsSpedUp(t *testing.T) {
	cpuRuntime(t)
	_, recognizer, _ := modelstore.ForOCR(modelstore.DefaultTier, nil)
	data, _ := os.ReadFile(newStore(t).Path(recognizer, modelstore.Graph))
	model, err := graph.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	if layers, gelus, anyHeight := model.Quantize(), model.ApproximateGELU(), model.AllowAnyHeight("x"); layers != 27 || gelus != 13 || !anyHeight {
		t.Errorf("%d layers are quantized, and %d approximated; any height: %v", layers, gelus, anyHeight)
	}
}
