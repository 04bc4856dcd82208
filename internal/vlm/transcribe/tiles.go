package transcribe

import (
	"math"

	"vlmocr/document"
)

const (
	// readableDPI keeps ten-point print legible.
	readableDPI = 90
	// readableShare of a scan's own resolution does too: a camera's file claims
	// 72 DPI, and has pixels to spare.
	readableShare = 0.35
	// maxAspect is the longest shape that is shown whole if it must be shrunk. Models
	// shrink to a square of their own, in which a strip's print is lost.
	maxAspect = 2.5
	// tileAspect is about that of a page, which models know best.
	tileAspect = 1.5
	// minTileShare of the longest side allowed keeps a narrow strip from being cut to bits.
	minTileShare = 0.4
	// maxTiles bounds what one page can cost.
	maxTiles = 36
	// overlapShare of a tile is two lines or so, so that one of two neighbours
	// has each line whole.
	overlapShare = 0.04
)

// Tiles cuts an area that is too long or too large for one picture, and gives any
// other whole. They are in reading order. legible is false if even so many
// tiles as are allowed leave the print too small.
func (a *Client) Tiles(page *document.Page, area document.Box) (tiles []document.Box, legible bool) {
	best := page.View(area, a.Profile.Image.DPI, math.MaxInt32)
	need := readableDPI / float64(document.PointsPerInch)
	if page.Layer != nil && page.Layer.MaxDPI > 0 {
		need = min(need, readableShare*page.Layer.MaxDPI/document.PointsPerInch)
	}
	need = min(need, a.Profile.Image.DPI/document.PointsPerInch)
	width, height := float64(best.Width), float64(best.Height)
	columns, rows := 1, 1
	if a.view(page, area).Height < best.Height && height > maxAspect*width {
		tileHeight := max(tileAspect*width, minTileShare*float64(a.Profile.Image.MaxSide))
		rows = min(int(math.Ceil(height/tileHeight)), maxTiles)
	}
	for {
		tiles = Cut(page, area, columns, rows)
		v := a.view(page, tiles[0])
		// A pixel is lost to rounding.
		if float64(max(v.Width, v.Height)+1) >= need*max(tiles[0].Width(), tiles[0].Height()) {
			return tiles, true
		}
		// Cutting across the lines breaks sentences, so it comes second.
		if tileAspect*height/float64(rows) >= width/float64(columns) {
			rows++
		} else {
			columns++
		}
		if rows*columns > maxTiles {
			return tiles, false
		}
	}
}

// Cut divides an area into a grid of tiles that overlap, column by column as the
// text stands.
func Cut(page *document.Page, area document.Box, columns, rows int) []document.Box {
	var turn document.Turn
	if page.Layer != nil {
		turn = page.Layer.Turn
	}
	upright := turn.Upright(area, page.Width, page.Height)
	width, height := upright.Width()/float64(columns), upright.Height()/float64(rows)
	var tiles []document.Box
	for column := range columns {
		for row := range rows {
			x, y := upright.X0+float64(column)*width, upright.Y0+float64(row)*height
			tile := document.Box{X0: x, Y0: y, X1: x + width, Y1: y + height}.Grow(overlapShare * min(width, height)).Intersect(upright)
			tiles = append(tiles, turn.Displayed(tile, page.Width, page.Height))
		}
	}
	return tiles
}
