package transcribe

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/png"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/testutil/fakemodel"
	"vlmocr/vlm"
)

func inkOf(amount ink.Amount, characters int) evidence {
	return evidence{func() ink.Amount { return amount }, func() ink.Text { return ink.Text{Characters: characters, InLongLines: characters / 2} }}
}

func TestValidateReply(t *testing.T) {
	const russian = "Москва является столицей страны и самым большим городом, в котором живёт более двенадцати миллионов человек."
	const english = "The committee met on Tuesday and agreed that the new bridge over the river should be built before next winter."
	chant := strings.Repeat("I will not talk in class. ", 30)
	model, _ := fakemodel.NewModel("m")
	for _, c := range []struct {
		answer, layer string
		want          error
	}{
		{"Intro.\n\n" + chant, "", errLoop},
		{chant, chant, nil},
		{"Text\n" + strings.Repeat("-", 3000), "", errLoop},
		{"|a|b|\n|-|-|\n" + strings.Repeat("| same row | again |\n", 300), "", errLoop},
		{"|a|b|\n|-|-|\n" + strings.Repeat("| 0.00 | n/a |\n", 60), "", nil},
		{"Contents " + strings.Repeat(". ", 80) + "5", "", nil},
		{" \n", "", errEmpty},
		{blankMark, "", errEmpty},
		{"I'm sorry, but I can't assist with that.", "", errRefusal},
		{"I’m sorry, I cannot transcribe this image.", "", errRefusal},
		{"Unfortunately I am unable to read the text in this image.", "", errRefusal},
		{"I'm sorry I can't come on Saturday, and I cannot help with the move.\n\nLove, Ann", "", nil},
		{"The image shows a letter about a bridge.\n\nIt is signed.", "", errSummary},
		{"This document discusses a new bridge.", "", errSummary},
		{"This document describes the protocol.\n\n# Terms", "", nil},
		{"This page is intentionally left blank.", "", nil},
		{"Moscow is the capital and the largest city, with over twelve million people.", russian, errLanguage},
		{"Officials approved some construction work.", english, errUnlike},
		{"The committee met on Tuesday", english, nil},
	} {
		q := Request{SkipBlank: true, Layer: []*document.Block{{Text: document.Plain(c.layer)}}}
		if _, err := New(model, 0).validateReply(c.answer, false, q, inkOf(ink.Plenty, 0)); !errors.Is(err, c.want) {
			t.Errorf("%.70q gives %v, want %v", c.answer, err, c.want)
		}
	}
	if _, err := New(model, 0).validateReply(blankMark, false, Request{SkipBlank: true}, inkOf(ink.Little, 0)); err != nil {
		t.Errorf("a page with only punch holes may be called blank, but: %v", err)
	}
}

func TestBoxesMapBackToATurnedPage(t *testing.T) {
	model, _ := fakemodel.NewModel("gemini-9", `<div data-bbox="0,0,100,500">Top left as read</div>`)
	page, _ := fakemodel.NewPage()
	page.Width, page.Height, page.Layer.Turn = 1000, 500, 1
	reply, err := New(model, fakemodel.DPI).Blocks(t.Context(), page, Request{Area: page.Bounds()})
	if want := (document.Box{X0: 900, X1: 1000, Y1: 250}); err != nil || reply.Blocks[0].Box != want {
		t.Errorf("got %v, %v; want %v", reply.Blocks[0].Box, err, want)
	}
}

func TestFramesAreDrawnAndKeyed(t *testing.T) {
	_, client := fakemodel.NewModel("", "Text")
	page, pixels := fakemodel.NewPage()
	pixels.Blank = true
	transcriber := New(&vlm.Model{Client: client}, fakemodel.DPI) // no profile: the generic one
	for _, regions := range [][]Region{nil, {{Box: document.Box{X0: 306, Y0: 396, X1: 612, Y1: 792}, Kind: "table"}}} {
		if _, err := transcriber.Blocks(t.Context(), page, Request{Area: page.Bounds(), Regions: regions}); err != nil {
			t.Fatal(err)
		}
	}
	plain, framed := client.Requests[0], client.Requests[1]
	if plain.Images[0].ID == framed.Images[0].ID || !strings.Contains(framed.Prompt, "Region 1: table at 500,500,1000,1000") || strings.Contains(plain.System, "{box}") {
		t.Errorf("requests are %+v and %+v", plain, framed)
	}
	data, _, _ := framed.Images[0].Load(t.Context())
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if r, g, _, _ := img.At(200, 164).RGBA(); r != 0xffff || g != 0 {
		t.Errorf("the frame's top is %v", img.At(200, 164))
	}
}

func TestTiles(t *testing.T) {
	model, _ := fakemodel.NewModel("m")
	for _, c := range []struct {
		width, height, maxDPI float64
		want                  string
	}{
		{612, 792, 0, "1 true"},
		{1191, 1684, 0, "1 true"},     // A2
		{3024, 4032, 72, "1 true"},    // a phone's photo
		{200, 900, 0, "1 true"},       // a receipt
		{1000, 12000, 72, "8 true"},   // a screenshot
		{2384, 3370, 0, "6 true"},     // A0
		{14400, 14400, 0, "35 false"}, // the largest that PDF allows
	} {
		page := &document.Page{Width: c.width, Height: c.height, Layer: &document.Layer{MaxDPI: c.maxDPI}}
		tiles, legible := New(model, 0).Tiles(page, page.Bounds())
		var covered document.Box
		for _, tile := range tiles {
			covered = covered.Union(tile)
		}
		if got := fmt.Sprint(len(tiles), legible); got != c.want || covered != page.Bounds() {
			t.Errorf("%+v: %s, over %v", c, got, covered)
		}
	}
}
