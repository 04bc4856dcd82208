package transcribe

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strconv"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"vlmocr/document"
	"vlmocr/internal/vlm/replyparse"
)

// Region is a part of the page that a request is about. It is both framed in the
// picture and given by its edges, as models differ in which they can follow.
type Region struct {
	// Box is zero when the place is not known.
	Box  document.Box
	Kind string
	// Reading is the text that is to be looked at again, if any.
	Reading string
	// Signature is equal for regions that may show the same thing.
	Signature string
}

const (
	// PictureKind is the Kind of a region that has no text layer.
	PictureKind = "picture"
	// Margin, in points, takes in the accents and limits that stick out of a box.
	Margin = 3
	// framePixels is thick enough to outlast a provider's shrinking of the picture.
	framePixels = 3
	// numberZoom makes the digits about as high as a line of print.
	numberZoom = 3
)

var errRegions = errors.New("the answer's regions are not those that were asked for")

// checkRegions refuses an answer that misnumbers, skips or repeats a region: its
// text could land in another's place. A lone region may be numbered 0.
func checkRegions(reply *replyparse.Reply, q Request) error {
	if len(q.Regions) == 0 {
		return nil
	}
	if blocks, fromZero := reply.Regions[0]; fromZero && len(q.Regions) == 1 && len(reply.Regions) == 1 {
		reply.Regions = map[int][]*document.Block{1: blocks}
	}
	if len(reply.Regions) == 0 {
		return nil // it is placed by its words
	}
	signatures := map[string]string{}
	for number, blocks := range reply.Regions {
		if number < 1 || number > len(q.Regions) {
			return errRegions
		}
		var text string
		for _, b := range blocks {
			text += b.PlainText()
		}
		if other, found := signatures[text]; found && text != "" && other != q.Regions[number-1].Signature {
			return errRegions
		}
		signatures[text] = q.Regions[number-1].Signature
	}
	isReview := q.Regions[0].Reading != "" // where a skipped region keeps its first reading
	if reply.RepeatsRegion || len(reply.Regions) < len(q.Regions) && !isReview {
		return errRegions
	}
	return nil
}

// pictureArea is around the regions if all are pictures, and else zero.
func pictureArea(regions []Region) (area document.Box) {
	for _, region := range regions {
		if region.Kind != PictureKind {
			return document.Box{}
		}
		area = area.Union(region.Box)
	}
	return area
}

func (a *Client) listRegions(s *requestImage, regions []Region) string {
	if len(regions) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString(a.expand("\n\nEdges are {box}, from 0 to 1000."))
	for i, region := range regions {
		fmt.Fprintf(&out, "\n\nRegion %d: %s", i+1, region.Kind)
		if region.Box.Area() > 0 {
			b := a.inBoxOrder(s.inPicture(region.Box))
			fmt.Fprintf(&out, " at %.0f,%.0f,%.0f,%.0f", b.X0, b.Y0, b.X1, b.Y1)
		}
		if region.Reading != "" {
			out.WriteString("\n" + region.Reading)
		}
	}
	return out.String()
}

// frame is in pixels, and empty for a region with no place.
func (s *requestImage) frame(region Region) image.Rectangle {
	if region.Box.Area() == 0 {
		return image.Rectangle{}
	}
	b := s.inPicture(region.Box.Grow(Margin))
	x, y := float64(s.planned.Width)/replyparse.Scale, float64(s.planned.Height)/replyparse.Scale
	return image.Rect(int(b.X0*x), int(b.Y0*y), int(b.X1*x), int(b.Y1*y))
}

func (s *requestImage) withFrames(img image.Image) image.Image {
	var canvas *image.RGBA
	for i, region := range s.regions {
		frame := s.frame(region)
		if frame.Empty() {
			continue
		}
		if canvas == nil {
			canvas = image.NewRGBA(image.Rectangle{Max: img.Bounds().Size()})
			draw.Draw(canvas, canvas.Rect, img, img.Bounds().Min, draw.Src)
		}
		inner := frame.Inset(framePixels)
		tint(canvas, image.Rect(frame.Min.X, frame.Min.Y, frame.Max.X, inner.Min.Y))
		tint(canvas, image.Rect(frame.Min.X, inner.Max.Y, frame.Max.X, frame.Max.Y))
		tint(canvas, image.Rect(frame.Min.X, frame.Min.Y, inner.Min.X, frame.Max.Y))
		tint(canvas, image.Rect(inner.Max.X, frame.Min.Y, frame.Max.X, frame.Max.Y))
		drawNumber(canvas, i+1, frame.Min)
	}
	if canvas == nil {
		return img
	}
	return canvas
}

// drawNumber writes to the left of a frame's corner.
func drawNumber(canvas *image.RGBA, number int, corner image.Point) {
	face, digits := basicfont.Face7x13, strconv.Itoa(number)
	glyphs := image.NewAlpha(image.Rect(0, 0, face.Advance*len(digits), face.Height))
	(&font.Drawer{Dst: glyphs, Src: image.Opaque, Face: face, Dot: fixed.P(0, face.Ascent)}).DrawString(digits)
	origin := image.Pt(max(0, corner.X-numberZoom*glyphs.Rect.Dx()), corner.Y)
	for y := range glyphs.Rect.Dy() {
		for x := range glyphs.Rect.Dx() {
			if glyphs.AlphaAt(x, y).A > 0 {
				tint(canvas, image.Rect(x*numberZoom, y*numberZoom, (x+1)*numberZoom, (y+1)*numberZoom).Add(origin))
			}
		}
	}
}

// tint reddens like a marker pen, so that print stays legible under it.
func tint(canvas *image.RGBA, r image.Rectangle) {
	r = r.Intersect(canvas.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			canvas.SetRGBA(x, y, color.RGBA{R: canvas.RGBAAt(x, y).R, A: 0xff})
		}
	}
}
