package transcribe

import (
	"context"
	"encoding/json"

	"vlmocr/document"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/vlm/replyparse"
)

// toModel maps the page to the scale on which a model gives boxes in a picture.
func (s *requestImage) toModel(f preprocess.Frame) raster.Transform {
	return raster.OfView(s.view).Then(f.FromSource).Then(raster.Scale(replyparse.Scale/float64(f.Width), replyparse.Scale/float64(f.Height)))
}

// inPicture is for a picture whose chain measures nothing.
func (s *requestImage) inPicture(b document.Box) document.Box {
	return s.toModel(s.planned).Box(b.Intersect(s.view.Region))
}

// modelToPage maps the model's boxes to the page. How the chain turned the picture is
// noted beside the answer, so that an answer from the cache needs no picture.
func (s *requestImage) modelToPage(ctx context.Context) (raster.Transform, error) {
	if !s.chain.IsAdaptive() {
		return s.toModel(s.planned).Inverse(), nil
	}
	image, err := s.image()
	if err != nil {
		return raster.Transform{}, err
	}
	s.mu.Lock()
	isMade := s.data != nil
	s.mu.Unlock()
	if s.notes != nil && !isMade {
		var noted preprocess.Frame
		if text, found := s.notes.Get(image.ID); found && json.Unmarshal([]byte(text), &noted) == nil {
			return s.toModel(noted).Inverse(), nil
		}
	}
	if _, _, err := s.load(ctx); err != nil {
		return raster.Transform{}, err
	}
	if text, err := json.Marshal(s.made); err == nil && s.notes != nil {
		s.notes.Put(image.ID, string(text))
	}
	return s.toModel(s.made).Inverse(), nil
}
