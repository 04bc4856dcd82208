package recognition

import (
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

// Detection sees no pixels, so it marks a picture as doubtful by its size and encoding alone.
// The functions here correct its choice before anything is read.

// minScreenshotShare of the page is a table of a few rows. Logos and icons are smaller.
const minScreenshotShare = 0.02

// markScreenshots gives a doubt to each small picture that is mostly text.
func markScreenshots(ctx context.Context, page *document.Page) {
	if page.Layer == nil || page.Layer.Scan || page.Pixels == nil {
		return
	}
	for _, b := range page.Blocks {
		if b.Type != document.Figure || b.Doubt != "" || b.Omitted != "" || len(b.Lines) > 0 {
			continue
		}
		isCandidate := func(img document.Image) bool {
			area := img.Box.Intersect(b.Box).Area()
			return area > minScreenshotShare*page.Bounds().Area() && area > b.Box.Area()/2
		}
		if slices.ContainsFunc(page.Layer.Images, isCandidate) && isMostlyText(ctx, page, b.Box) {
			b.Doubt = document.DoubtPicture
		}
	}
}

func isMostlyText(ctx context.Context, page *document.Page, box document.Box) (mostly bool) {
	const dpi, maxPixels = 100, 1 << 20
	view := page.View(box, dpi, maxPixels)
	view.Gray = true
	// A picture that can't be rendered stays a figure, and cropping it reports the error.
	_ = cpulimit.Do(ctx, func(ctx context.Context) error {
		img, err := page.Pixels.Render(ctx, view)
		if err == nil {
			defer profiling.Span(ctx, "text check")()
			mostly = isRowsOfText(raster.PlaneOf(img), raster.OfView(view).Zoom())
		}
		return err
	})
	return mostly
}

// joinRuledPictures makes one picture of a ruled table whose text is drawn as shapes. Detection
// finds its columns as separate pictures, and misses the narrow ones.
func joinRuledPictures(page *document.Page) {
	if page.Layer == nil || page.Layer.Scan {
		return
	}
	for i := 0; i < len(page.Blocks); i++ {
		b := page.Blocks[i]
		if b.Type != document.Figure || b.Doubt != document.DoubtPicture {
			continue
		}
		grid, ok := gridAround(b.Box, page.Layer.Rules)
		if !ok || slices.ContainsFunc(page.Layer.Words, func(w document.Word) bool { return w.Hidden == "" && grid.Holds(w.Box) }) {
			continue
		}
		b.Box = grid
		page.Blocks = slices.DeleteFunc(page.Blocks, func(o *document.Block) bool { return o != b && o.Type == document.Figure && grid.Contains(o.Box) })
		i = slices.Index(page.Blocks, b)
	}
}

// gridAround returns the bounding box of the table whose rows run through a box.
func gridAround(box document.Box, rules []document.Box) (grid document.Box, ok bool) {
	// slack, in points, takes in the outer rules.
	const minRules, slack = 2, 2
	var across []document.Box
	for _, r := range rules {
		if r.Width() > r.Height() && r.Y0 > box.Y0 && r.Y1 < box.Y1 && r.X0 <= box.X0 && r.X1 >= box.X1 {
			across = append(across, r)
		}
	}
	if len(across) < minRules {
		return grid, false
	}
	// The shortest, because a longer one may be the page's frame.
	row := slices.MinFunc(across, func(a, b document.Box) int { return int(a.Width() - b.Width()) })
	grid = box.Union(row)
	for _, r := range rules {
		if r.Height() > r.Width() && r.X0 > row.X0+slack && r.X1 < row.X1-slack && r.Y0 < row.Y0 && r.Y1 > row.Y1 {
			grid, ok = grid.Union(r), true
		}
	}
	return grid.Grow(slack), ok
}
