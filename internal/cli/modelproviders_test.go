package cli

import (
	"fmt"
	"sync/atomic"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

func TestModelOllamasDefaultContextTakesAFullPage(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		r.serve(vlmtest.Options{ContextTokens: 4096, Text: slipText})
		d := pdftest.New()
		d.Page().Lines(40, 50, slipLines...)
		args := []string{r.write("letter.pdf", d.Bytes()), "--recognizer", "vlm", "--dpi", "0"}
		got := r.convert(exitOK, args...)
		r.equal("temperature", got.sent[0].Body["temperature"], 0)

		large := r.convert(exitUsage, append(args, "--model-profile", "generic")...)
		r.has("stderr", large.stderr, "4096 tokens", "OLLAMA_CONTEXT_LENGTH")
	}, "ollama")
}

// The generic profile makes the request that release 0.1 sent to Ollama.
func TestModelOllamasAnswerToTheLargerPictureIsStillUsed(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		var width atomic.Int64
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			width.Store(int64(slipWidth + slipNumber(req)))
			return vlmtest.Reply{Text: slipText}
		}})
		d := pdftest.New()
		d.Page().Lines(40, 50, slipLines...)
		args := []string{r.write("letter.pdf", d.Bytes()), "--recognizer", "vlm", "--dpi", "125"}
		large := r.convert(exitOK, append(args, "--model-profile", "generic")...)
		r.equal("the full picture's width", width.Load(), 1063)
		again := r.convert(exitOK, args...)
		r.equal("requests and output", []any{len(again.sent), again.stdout}, []any{0, large.stdout})
		r.convert(exitOK, append(args, "--no-cache")...)
		r.equal("the smaller picture's width", width.Load(), 1002)
	}, "ollama")
}

func TestModelVertexEstimateKnowsTheRegion(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		server, path := r.serve(vlmtest.Options{}), r.scans(1)
		estimate := func(location string) float64 {
			config := r.write("config.yaml", []byte("google_cloud_project: p\ngoogle_cloud_location: "+location))
			return r.convert(exitOK, path, "--dry-run", "--price", "", "--config", config).report.Usage.CostUSD
		}
		r.equal("the regional price", fmt.Sprintf("%.2f", estimate("europe-west4")/estimate("global")), "1.10")
		r.equal("connections", server.Tally().Connections, 0)
	}, "vertex")
}
