package transcribe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
	"vlmocr/vlm"
)

var errNoPixels = errors.New("the page has no picture")

// minShareOfServerLimit tells a view that fills the server's limit from one that a user made
// smaller to save tokens.
const minShareOfServerLimit = 0.95

// requestImage is the image of one request. It is rendered once, however often it is sent.
type requestImage struct {
	page  *document.Page
	view  document.View
	chain preprocess.Chain
	notes preprocess.TransformCache
	// planned is the picture before the chain has measured anything.
	planned   preprocess.Frame
	regions   []Region
	skipBlank bool
	// serverShrinks says that a larger image would be shrunk to about the view's size, and cost the same.
	serverShrinks bool

	mu       sync.Mutex
	data     []byte
	mimeType string
	// made is the picture as sent, once there is data.
	made preprocess.Frame
	// ink stays None until the picture has been made and measured.
	ink ink.Amount
	// text is nil until it has been counted.
	text *ink.Text
}

func (a *Client) plan(page *document.Page, q Request) *requestImage {
	s := &requestImage{page: page, view: a.view(page, q.Area), regions: q.Regions, skipBlank: q.SkipBlank}
	limit := a.Profile.Image.ServerMaxPixels
	s.serverShrinks = limit > 0 && float64(s.view.Width*s.view.Height) >= minShareOfServerLimit*float64(limit)
	s.chain, s.notes = preprocess.ChainFor(page)
	// Only a scan can be skewed, and a prompt that lists regions must know where they will be.
	if mayBeSkewed := page.Layer != nil && page.Layer.Scan || s.chain.HasFixedTransform(); !mayBeSkewed || len(q.Regions) > 0 {
		s.chain = s.chain.Fixed()
	}
	s.planned = s.chain.Plan(s.view.Width, s.view.Height)
	return s
}

// view fits an area into the profile's limits.
func (a *Client) view(page *document.Page, area document.Box) document.View {
	area = area.Intersect(page.Bounds())
	size := a.Profile.Image
	dpi := min(size.DPI, float64(size.MaxSide)*document.PointsPerInch/max(1, area.Width(), area.Height()))
	return page.View(area, dpi, size.MaxPixels)
}

func (s *requestImage) image() (vlm.Image, error) {
	if s.page.Pixels == nil {
		return vlm.Image{}, errNoPixels
	}
	id, err := s.page.Pixels.ID()
	v, r := s.view, s.view.Region
	id += fmt.Sprintf(" %.2f,%.2f,%.2f,%.2f %dx%d turn=%d gray=%t", r.X0, r.Y0, r.X1, r.Y1, v.Width, v.Height, v.Turn, v.Gray)
	if chain := s.chain.String(); chain != "" {
		id += " prepared=" + chain
	}
	for _, region := range s.regions {
		id += " frame=" + s.frame(region).String()
	}
	return vlm.Image{ID: id, Width: s.planned.Width, Height: s.planned.Height, Load: s.load}, err
}

func (s *requestImage) load(ctx context.Context) ([]byte, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.data != nil {
		return s.data, s.mimeType, nil
	}
	err := cpulimit.Do(ctx, func(ctx context.Context) error {
		img, err := s.page.Pixels.Render(ctx, s.view)
		if err != nil {
			return err
		}
		if s.skipBlank {
			if s.ink = measure(ctx, img, s.view); s.ink == ink.None {
				return ErrBlank
			}
		}
		end := profiling.Span(ctx, "preprocess")
		prepared, made := s.chain.Apply(img)
		end()
		s.made = made
		if s.skipBlank { // the answer will be compared with the ink, for lack of a text layer
			s.text = count(ctx, prepared)
		}
		if prepared == img && len(s.regions) == 0 {
			if s.data, s.mimeType = imageenc.Stored(ctx, s.page.Pixels, s.view, s.serverShrinks), imageenc.JPEG; s.data != nil {
				return nil
			}
		}
		defer profiling.Span(ctx, "encode")()
		s.data, s.mimeType, err = imageenc.Encode(s.withFrames(prepared))
		return err
	})
	if err != nil {
		s.data = nil
	}
	return s.data, s.mimeType, err
}

// amount makes the picture if need be: an answer from the cache or from a batch
// comes without one. A picture that can't be made is not taken for blank.
func (s *requestImage) amount(ctx context.Context) ink.Amount {
	if _, _, err := s.load(ctx); err != nil && !errors.Is(err, ErrBlank) {
		return ink.Plenty
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ink
}

// countText estimates the text in the image. The result is stored beside the
// answer, so that an answer from the cache needs no image.
func (s *requestImage) countText(ctx context.Context) (text ink.Text) {
	sent, err := s.image()
	if err != nil {
		return text
	}
	key := sent.ID + " text"
	if s.notes != nil {
		if stored, found := s.notes.Get(key); found && json.Unmarshal([]byte(stored), &text) == nil {
			return text
		}
	}
	text, err = s.loadText(ctx)
	if stored, _ := json.Marshal(text); err == nil && s.notes != nil { // two numbers always marshal
		s.notes.Put(key, string(stored))
	}
	return text
}

func (s *requestImage) loadText(ctx context.Context) (ink.Text, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text == nil {
		// Rendering again is cheaper than holding the pixels of every request in flight.
		err := cpulimit.Do(ctx, func(ctx context.Context) error {
			img, err := s.page.Pixels.Render(ctx, s.view)
			if err == nil {
				prepared, _ := s.chain.Apply(img)
				s.text = count(ctx, prepared)
			}
			return err
		})
		if err != nil {
			return ink.Text{}, err
		}
	}
	return *s.text, nil
}

func count(ctx context.Context, img image.Image) *ink.Text {
	defer profiling.Span(ctx, "count text")()
	return new(ink.CountText(img))
}

func measure(ctx context.Context, img image.Image, v document.View) ink.Amount {
	defer profiling.Span(ctx, "blank check")()
	return ink.Measure(img, float64(max(v.Width, v.Height))/max(1, v.Region.Width(), v.Region.Height()))
}

// IsBlank looks at an area's pixels, for when no model will.
func IsBlank(ctx context.Context, page *document.Page, area document.Box) (blank bool, err error) {
	// Thin strokes of pencil keep their contrast at this size.
	const dpi, maxPixels = 150, 8 << 20
	if page.Pixels == nil {
		return false, errNoPixels
	}
	view := page.View(area, dpi, maxPixels)
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		img, err := page.Pixels.Render(ctx, view)
		blank = err == nil && measure(ctx, img, view) == ink.None
		return err
	})
	return blank, err
}
