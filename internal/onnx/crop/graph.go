package crop

import (
	"context"
	"errors"
	"slices"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/graph"
)

// The inputs that replace the model's own, and the added output. Positions are (x, y) from -1 to 1
// across the image. A sample's position is the sum of its column's and its row's, and a pixel is the
// weighted sum of its samples. The mask comes first, because its shape is what selects a session.
const (
	maskInput    = "crop.mask"    // [rows, 1, 1, width]: 0 for padding
	imageInput   = "crop.image"   // [1, 1, image height, image width], as bytes
	columnsInput = "crop.columns" // [rows, 1, 1, width, 2]
	rowsInput    = "crop.rows"    // [rows, samples, height, 1, 2]
	weightsInput = "crop.weights" // [rows, samples, 1, 1]
	fillInput    = "crop.fill"    // [1]
	cropsOutput  = "crop.crops"   // [rows, 1, height, width], as bytes
)

// OpenGraph loads a model whose crops are made on its device. It fails unless a trial run, of
// the given shape, gives the crops that Go does.
func OpenGraph(runtime onnx.Runtime, model onnx.Model, n Normalization, shape Batch) (*Model, error) {
	input, edit := model.Inputs[0], model.Edit
	model.Inputs = []string{maskInput, imageInput, columnsInput, rowsInput, weightsInput, fillInput}
	model.Outputs = []string{model.Outputs[0], cropsOutput}
	model.Edit = func(g *graph.Model) {
		if edit != nil {
			edit(g)
		}
		g.ComputeInput(input, func() string { return addOperators(g, n) })
	}
	m, err := Open(runtime, model, n)
	if err != nil {
		return nil, err
	}
	if m.memory, err = m.session.Memory(); err == nil {
		err = m.check(shape)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// addOperators does what [raster.Warp] and [Normalization.write] do, and returns the model's input.
func addOperators(g *graph.Model, n Normalization) string {
	const coordinateAxis, sampleAxis = 4, 1
	scalar := func(v float32) string { return g.Floats([]float32{v}) }
	cast := func(value string, t graph.Type) string { return g.Op("Cast", value, graph.Int("to", int(t))) }

	positions := g.Op("Add", g.Input(columnsInput, graph.Float32), g.Input(rowsInput, graph.Float32))
	reach := g.Op("ReduceMax", g.Op("Abs", positions), graph.Ints("axes", coordinateAxis), graph.Int("keepdims", 0))
	// The contributed GridSample, because the standard one needs a later opset than the models have.
	samples := g.Op("com.microsoft:GridSample", cast(g.Input(imageInput, graph.Uint8), graph.Float32),
		g.Op("Reshape", positions, g.Shape(1, 1, -1, 2)), graph.Text("mode", "bilinear"), graph.Text("padding_mode", "border"))
	samples = g.Op("Reshape", samples, g.Op("Shape", reach))
	samples = g.Op("Where", g.Op("Greater", reach, scalar(1)), g.Input(fillInput, graph.Float32), samples)
	grays := g.Op("Round", g.Op("ReduceSum", g.Op("Mul", samples, g.Input(weightsInput, graph.Float32)), graph.Ints("axes", sampleAxis)))
	g.Output(cropsOutput, graph.Uint8, cast(grays, graph.Uint8))

	factors, offsets := n.linear()
	normalized := g.Op("Add", g.Op("Mul", grays, g.Floats(factors[:], 1, channels, 1, 1)), g.Floats(offsets[:], 1, channels, 1, 1))
	return g.Op("Mul", normalized, g.Input(maskInput, graph.Float32))
}

func (m *Model) runGraph(ctx context.Context, img *Image, batch Batch, b *Buffers) ([]raster.Plane, error) {
	img.upload.Do(func() { img.uploaded, img.uploadErr = m.memory.Upload(ctx, bytesOf(img.Plane)) })
	if img.uploadErr != nil {
		return nil, img.uploadErr
	}
	size := batch.Height * batch.Width
	output := onnx.Tensor{Shape: []int64{int64(batch.Rows), 1, int64(batch.Height), int64(batch.Width)}, Bytes: make([]byte, batch.Rows*size)}
	err := m.session.Run(ctx, batch.graphInputs(img), &b.Output, &output)
	crops := make([]raster.Plane, len(batch.Crops))
	for i, c := range batch.Crops {
		crops[i] = raster.Plane{Pix: output.Bytes[i*size:][:size], Width: c.Width, Height: batch.Height, Stride: batch.Width, Channels: 1}
	}
	return crops, err
}

func bytesOf(p raster.Plane) onnx.Tensor {
	t := onnx.Tensor{Shape: []int64{1, 1, int64(p.Height), int64(p.Width)}, Bytes: p.Pix}
	if len(p.Pix) != p.Width*p.Height {
		t.Bytes = nil
		for y := range p.Height {
			t.Bytes = append(t.Bytes, p.Row(y)...)
		}
	}
	return t
}

func (batch Batch) graphInputs(img *Image) []onnx.Tensor {
	samples := 1
	for _, c := range batch.Crops {
		nx, ny := raster.Samples(c.FromImage.Inverse())
		samples = max(samples, nx*ny)
	}
	var mask, columns, rows, weights onnx.Tensor
	mask.Resize(batch.Rows, 1, 1, batch.Width)
	columns.Resize(batch.Rows, 1, 1, batch.Width, 2)
	rows.Resize(batch.Rows, samples, batch.Height, 1, 2)
	weights.Resize(batch.Rows, samples, 1, 1)
	toUnits := raster.Scale(2/float64(img.Width), 2/float64(img.Height)).Then(raster.Shift(-1, -1))
	for i, c := range batch.Crops {
		toImage := c.FromImage.Inverse()
		m := toImage.Then(toUnits)
		for x := range c.Width {
			at := i*batch.Width + x
			mask.Data[at], columns.Data[2*at], columns.Data[2*at+1] = 1, float32(m.A*float64(x)), float32(m.C*float64(x))
		}
		nx, ny := raster.Samples(toImage)
		for s := range nx * ny {
			weights.Data[i*samples+s] = 1 / float32(nx*ny)
			for y := range batch.Height {
				u, v := m.Point((float64(s%nx)+0.5)/float64(nx), float64(y)+(float64(s/nx)+0.5)/float64(ny))
				at := (i*samples+s)*batch.Height + y
				rows.Data[2*at], rows.Data[2*at+1] = float32(u), float32(v)
			}
		}
	}
	return []onnx.Tensor{mask, img.uploaded, columns, rows, weights, {Shape: []int64{1}, Data: []float32{float32(batch.Fill)}}}
}

// check compares the graph's crop of a pattern with Go's.
func (m *Model) check(batch Batch) error {
	const side, tolerance = 128, 4 // the tolerance is for Go's fixed-point weights
	img := &Image{Plane: raster.NewPlane(side, side, 1)}
	defer img.Close()
	for i := range img.Pix {
		img.Pix[i] = byte(i%side*7 + i/side*13)
	}
	batch.Crops = []Crop{{raster.Shift(-10, -10).Then(raster.Rotation(3)).Then(raster.Scale(0.6, 0.6)), side / 4}}
	got, err := m.Run(context.Background(), img, batch, &Buffers{})
	if err != nil {
		return err
	}
	want := batch.cut(img.Plane)[0]
	for y := range min(batch.Height, side/4) {
		if !slices.EqualFunc(got[0].Row(y), want.Row(y), func(a, b byte) bool { return max(a, b)-min(a, b) <= tolerance }) {
			return errors.New("the device crops images wrongly; use --device cpu")
		}
	}
	return nil
}
