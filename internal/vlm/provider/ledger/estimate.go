package ledger

import (
	"math"
	"path"
	"strings"

	"vlmocr/vlm"
)

const (
	// bytesPerToken is usual for English. At worst, every byte is a token.
	bytesPerToken = 4
	// framingTokens covers the roles and markers of a chat template.
	framingTokens = 64
	// pageTokens is a full page of Markdown, with a little thinking.
	pageTokens = 1000
)

// Estimate is what a request will use.
type Estimate struct {
	Likely vlm.Usage
	// Worst is what is reserved under a cost cap.
	Worst vlm.Usage
}

// Predict estimates a request from its text and its images' sizes. The model's
// name tells how images are counted, whoever serves it.
func Predict(model string, sampling vlm.Sampling, req vlm.Request) Estimate {
	text := len(req.System) + len(req.Prompt)
	e := Estimate{
		Likely: vlm.Usage{InputTokens: ceilDiv(text, bytesPerToken), OutputTokens: min(pageTokens, req.MaxOutputTokens)},
		Worst:  vlm.Usage{InputTokens: text + framingTokens, OutputTokens: req.MaxOutputTokens},
	}
	for _, image := range req.Images {
		likely, worst := imageTokens(strings.ToLower(path.Base(model)), sampling.Detail, max(1, image.Width), max(1, image.Height))
		e.Likely.InputTokens += likely
		e.Worst.InputTokens += worst
	}
	return e
}

func imageTokens(model, detail string, width, height int) (likely, worst int) {
	switch {
	case strings.HasPrefix(model, "gemini"):
		return geminiTokens(model, detail, width, height)
	case strings.HasPrefix(model, "gpt-4o-mini"):
		const base, perTile = 2833, 5667
		tokens := base + perTile*openAITiles(width, height)
		return tokens, tokens
	case strings.HasPrefix(model, "gpt-4o"), model == "gpt-4.1", strings.HasPrefix(model, "gpt-4.1-20"):
		const base, perTile = 85, 170
		tokens := base + perTile*openAITiles(width, height)
		return tokens, tokens
	case strings.HasPrefix(model, "gpt-"):
		// The factor depends on the model, and the small ones have had the highest.
		const side, maxPatches, factor, worstFactor = 32, 2500, 1.2, 2.5
		n := float64(patches(width, height, side))
		if detail != "original" {
			n = min(n, maxPatches)
		}
		return int(math.Ceil(n * factor)), int(math.Ceil(n * worstFactor))
	}
	// Open models mostly spend a token on 28 pixels square. Those that cut an
	// image into tiles, or scale a small one up, spend more.
	const side, worstFactor, worstFloor = 28, 2, 4096
	n := patches(width, height, side)
	return n, max(n*worstFactor, worstFloor)
}

// geminiTokens: Gemini 3 charges by the level alone. For other versions the
// worst case is its top level, or the 2.x rule of so much a tile.
func geminiTokens(model, detail string, width, height int) (likely, worst int) {
	const low, medium, high, ultraHigh, tileSide, perTile = 280, 560, 1120, 2240, 768, 258
	switch detail {
	case "low":
		likely = low
	case "medium":
		likely = medium
	default:
		likely = high
	}
	if strings.HasPrefix(model, "gemini-3") {
		return likely, high
	}
	return likely, max(ultraHigh, perTile*(1+patches(width, height, tileSide)))
}

// openAITiles counts tiles once the image fits the API's bounds.
func openAITiles(width, height int) int {
	const longSide, shortSide, tileSide = 2048, 768, 512
	w, h := float64(width), float64(height)
	scale := min(1, longSide/max(w, h), shortSide/min(w, h))
	return patches(max(1, int(w*scale)), max(1, int(h*scale)), tileSide)
}

func patches(width, height, side int) int { return ceilDiv(width, side) * ceilDiv(height, side) }

func ceilDiv(n, by int) int { return (n + by - 1) / by }
