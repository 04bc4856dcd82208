// Package crop runs a model on crops of a grayscale image. Cropping, resizing and normalizing are
// done either in Go, or by ONNX operators ahead of the model's own, so that a GPU does them and
// the image is copied to it once. Start with [Open] or [OpenGraph].
package crop

import (
	"context"
	"math"
	"sync"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
)

const channels = 3

// Normalization maps a gray level from 0 to 1 to (level - Mean) / Std in each channel.
type Normalization struct{ Mean, Std [channels]float32 }

func (n Normalization) linear() (factors, offsets [channels]float32) {
	for c := range channels {
		factors[c], offsets[c] = 1/(math.MaxUint8*n.Std[c]), -n.Mean[c]/n.Std[c]
	}
	return factors, offsets
}

// Crop is a part of an image.
type Crop struct {
	// FromImage maps the image's pixels to the crop's.
	FromImage raster.Transform
	Width     int
}

// Batch is a model's input, of the shape [Rows, 3, Height, Width]. What the crops leave empty is 0.
type Batch struct {
	Crops               []Crop
	Rows, Height, Width int
	// Fill is the gray level outside the image.
	Fill byte
}

// Buffers can be reused from one run to the next.
type Buffers struct {
	// Output must have the shape of the model's output, or be the zero Tensor.
	Output onnx.Tensor
	input  onnx.Tensor
}

// Image is the source of crops. It is safe for concurrent use, and must be closed.
type Image struct {
	raster.Plane
	upload    sync.Once
	uploaded  onnx.Tensor
	uploadErr error
}

// Close frees the image's copy on the device.
func (img *Image) Close() { img.uploaded.Release() }

// Model is a model with one input and one output. It is safe for concurrent use.
type Model struct {
	session       *onnx.Session
	normalization Normalization
	// memory is nil if the crops are made in Go.
	memory *onnx.Memory
}

// Open loads a model whose crops are made in Go.
func Open(runtime onnx.Runtime, model onnx.Model, n Normalization) (*Model, error) {
	session, err := runtime.Open(model)
	if err != nil {
		return nil, err
	}
	return &Model{session: session, normalization: n}, nil
}

// Device returns the device that runs the model.
func (m *Model) Device() onnx.Device { return m.session.Device }

// Close frees the model. Every image that it has read must be closed first.
func (m *Model) Close() {
	if m != nil {
		m.memory.Close()
		m.session.Close()
	}
}

// Run writes the model's output to b.Output, and returns the crops before normalization.
func (m *Model) Run(ctx context.Context, img *Image, batch Batch, b *Buffers) ([]raster.Plane, error) {
	if m.memory != nil {
		return m.runGraph(ctx, img, batch, b)
	}
	crops := batch.cut(img.Plane)
	m.normalization.write(&b.input, batch, crops)
	return crops, m.session.Run(ctx, []onnx.Tensor{b.input}, &b.Output)
}

func (batch Batch) cut(img raster.Plane) []raster.Plane {
	crops := make([]raster.Plane, len(batch.Crops))
	for i, c := range batch.Crops {
		crops[i] = raster.NewPlane(c.Width, batch.Height, 1)
		raster.Warp(crops[i], img, c.FromImage, batch.Fill)
	}
	return crops
}

func (n Normalization) write(t *onnx.Tensor, batch Batch, crops []raster.Plane) {
	t.Resize(batch.Rows, channels, batch.Height, batch.Width)
	clear(t.Data)
	factors, offsets := n.linear()
	for i, crop := range crops {
		for c := range channels {
			for y := range batch.Height {
				row := t.Data[((i*channels+c)*batch.Height+y)*batch.Width:]
				for x, gray := range crop.Row(y) {
					row[x] = float32(gray)*factors[c] + offsets[c]
				}
			}
		}
	}
}
