// Package transcribe asks a model to read a page, for recognition and
// correction alike. It plans the picture, makes it only if the request is really
// sent, and refuses an answer that is no transcription. Start with [Client.Blocks].
package transcribe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/vlm/profiles"
	"vlmocr/internal/vlm/replyparse"
	"vlmocr/vlm"
)

// ErrBlank says that there is nothing in the area asked about.
var ErrBlank = errors.New("nothing is on the page")

// ErrSaidBlank says that the area has a few marks, in which the model saw no text.
var ErrSaidBlank = errors.New("the model saw no text in the few marks on the page")

// ErrMissingGlyphs says that the page was not sent.
var ErrMissingGlyphs = errors.New("a font of the page is missing, so its image would lack text; install that font")

// Client is a model, with defaults for what its profile leaves out.
type Client struct {
	Name    string
	Profile vlm.Profile
	client  vlm.Client
}

// New returns nil for no model. A dpi of 0 leaves the profile's.
func New(model *vlm.Model, dpi float64) *Client {
	if model == nil {
		return nil
	}
	p, generic := model.Profile, profiles.Generic()
	if p.Format == "" {
		p.Format, p.Prompts = generic.Format, cmp.Or(p.Prompts, generic.Prompts)
	}
	p.Image.DPI = cmp.Or(dpi, p.Image.DPI, generic.Image.DPI)
	p.Image.MaxPixels = cmp.Or(p.Image.MaxPixels, generic.Image.MaxPixels)
	p.Image.MaxSide = cmp.Or(p.Image.MaxSide, generic.Image.MaxSide)
	p.MaxOutputTokens = cmp.Or(p.MaxOutputTokens, generic.MaxOutputTokens)
	return &Client{Name: cmp.Or(model.Name, "the model"), Profile: p, client: model.Client}
}

// Request is one request about one picture.
type Request struct {
	Prompt string
	// PromptSuffix follows the prompt as it is.
	PromptSuffix string
	// Area is the part of the page that is shown.
	Area document.Box
	// Regions are framed in the picture, and listed after the prompt from 1.
	Regions []Region
	// SkipBlank sends nothing, and gives [ErrBlank], if the area has no ink.
	SkipBlank bool
	// MayBeEmpty accepts an answer without any content.
	MayBeEmpty bool
	// Formula says that the whole answer is LaTeX, with delimiters or without.
	Formula bool
	// Chart says that the answer may be a chart's data, in rows with bars.
	Chart bool
	// Whole says that the answer must have all the text in Area. Where Layer cannot
	// tell, it is weighed against the ink.
	Whole bool
	// Layer holds the blocks of a trusted text layer that the answer must resemble.
	Layer []*document.Block
	// HasPictures says that Area has pictures, whose text Layer lacks.
	HasPictures bool
	// Witness, if set, returns what OCR reads in Area with confidence. It is called
	// only for an answer that may be a remark, or that repeats itself.
	Witness func() []*document.Block
}

// Result is an answer that passed validation.
type Result struct {
	replyparse.Reply
	// Warning is for the page. Incomplete says why text may be missing, and degrades it.
	Warning, Incomplete string
	// Stale says that the answer is from the cache, and no longer passes validation.
	Stale  bool
	looped bool
}

// Blocks asks for a transcription. The blocks' boxes are on the page, and zero
// where the model gave none. A [*vlm.RefusedError] comes with blocks if they are a
// part of the page that is worth keeping, should no better answer come.
func (a *Client) Blocks(ctx context.Context, page *document.Page, q Request) (Result, error) {
	img := a.plan(page, q)
	e := img.evidence(ctx)
	if area := pictureArea(q.Regions); area.Area() > 0 {
		e = a.plan(page, Request{Area: area, SkipBlank: true}).evidence(ctx)
	}
	text, err := a.send(ctx, img, q, func(text string) error {
		_, err := a.validateReply(text, false, q, e)
		return err
	})
	refused, isRefused := errors.AsType[*vlm.RefusedError](err)
	cutOff := isRefused && refused.Reply.Finish == vlm.FinishLength
	if cutOff || isRefused && refused.Reply.Finish == vlm.FinishStop {
		text = refused.Reply.Text
	} else if err != nil {
		return Result{}, err
	}
	// Validate again: the client may be one that checks nothing.
	reply, invalid := a.validateReply(text, cutOff, q, e)
	switch {
	case invalid == nil:
		err = nil
	case Fatal(ctx, invalid) != nil:
		return Result{}, Fatal(ctx, invalid)
	case IsStale(err):
		// It is paid for, so its text is kept; but not that of regions whose place is in doubt.
		err = fmt.Errorf("%w; use --force to send the request again, as this answer is from the cache", err)
		reply = Result{Reply: a.parse(replyparse.Unwrap(text), q), Incomplete: Reason(err), Stale: true}
		if len(q.Regions) > 0 || !slices.ContainsFunc(reply.Blocks, hasContent) {
			return Result{}, err
		}
		err = nil
	case err == nil:
		err = &vlm.RefusedError{Reason: invalid.Error()}
	}
	if err != nil && !errors.Is(invalid, errPartial) {
		return Result{}, err
	}
	if err := a.mapBoxes(ctx, img, &reply); err != nil {
		return Result{}, err
	}
	if q.Whole && len(reply.EmptyTables) > 0 && !reply.Stale {
		return a.readEmptyTables(ctx, page, q, e, reply)
	}
	if len(reply.Blocks) == 0 && !q.MayBeEmpty {
		return reply, ErrSaidBlank
	}
	return reply, err
}

// mapBoxes moves an answer's boxes from the picture to the page.
func (a *Client) mapBoxes(ctx context.Context, img *requestImage, reply *Result) error {
	var boxes []*document.Box
	for _, b := range reply.Blocks {
		if b.Box != (document.Box{}) {
			boxes = append(boxes, &b.Box)
		}
	}
	for i := range reply.EmptyTables {
		boxes = append(boxes, &reply.EmptyTables[i].Box)
	}
	if len(boxes) == 0 {
		return nil
	}
	toPage, err := img.modelToPage(ctx)
	if err != nil {
		return err
	}
	for _, box := range boxes {
		*box = toPage.Box(a.inBoxOrder(*box)).Intersect(img.view.Region)
	}
	return nil
}

// Text asks for an answer in a form of the caller's own, which check may refuse.
func (a *Client) Text(ctx context.Context, page *document.Page, q Request, check func(text string) error) (string, error) {
	return a.send(ctx, a.plan(page, q), q, check)
}

func (a *Client) send(ctx context.Context, img *requestImage, q Request, check func(string) error) (string, error) {
	if img.page.Layer != nil && img.page.Layer.MissingGlyphs {
		return "", ErrMissingGlyphs
	}
	req, err := a.request(img, q)
	if err != nil {
		return "", err
	}
	req.Check = func(reply vlm.Reply) error { return check(reply.Text) }
	if pixels := profiles.EarlierMaxPixels(a.Profile); pixels > 0 {
		earlier := *a
		earlier.Profile.Image.MaxPixels = pixels
		if old, err := earlier.request(earlier.plan(img.page, q), q); err == nil {
			req.Earlier = &old
		}
	}
	reply, err := a.client.Generate(ctx, req)
	if err == nil && reply.Finish != vlm.FinishStop && reply.Finish != "" {
		err = &vlm.RefusedError{Reply: reply, Reason: "the answer was not finished (" + string(reply.Finish) + ")"}
	}
	return reply.Text, err
}

func (a *Client) request(img *requestImage, q Request) (vlm.Request, error) {
	image, err := img.image()
	return vlm.Request{
		System:          a.expand(a.Profile.Prompts.System),
		Prompt:          a.expand(q.Prompt) + q.PromptSuffix + a.listRegions(img, q.Regions),
		Images:          []vlm.Image{image},
		MaxOutputTokens: a.Profile.MaxOutputTokens,
	}, err
}

func (a *Client) expand(prompt string) string {
	order := "left,top,right,bottom"
	if a.Profile.YFirst {
		order = "ymin,xmin,ymax,xmax"
	}
	return strings.ReplaceAll(strings.TrimRight(prompt, "\n"), "{box}", order)
}

// inBoxOrder swaps a box between our order of edges and the model's, either way.
func (a *Client) inBoxOrder(b document.Box) document.Box {
	if a.Profile.YFirst {
		return document.Box{X0: b.Y0, Y0: b.X0, X1: b.Y1, Y1: b.X1}
	}
	return b
}

// Fatal gives the error that must end the page and the run, or nil if err costs
// only its request.
func Fatal(ctx context.Context, err error) error {
	if stop, ok := errors.AsType[*vlm.StopError](err); ok {
		return stop
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// NotSent reports whether a request was deferred, which is no failure.
func NotSent(err error) bool {
	return errors.Is(err, vlm.ErrDryRun) || errors.Is(err, vlm.ErrDeferred)
}

// IsStale reports whether err is about a cached answer that an earlier check accepted.
// Nothing more may be sent in its place.
func IsStale(err error) bool {
	refused, ok := errors.AsType[*vlm.RefusedError](err)
	return ok && refused.Stale
}

// Reason is an error as one line.
func Reason(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
