package vlmtest

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"
	"time"
)

// Tally is the server's own account.
type Tally struct {
	// Requests holds every request to a model, refused ones and batch items too.
	Requests []Request
	// PeakInFlight is the most requests that were open at once.
	PeakInFlight int
	Connections  int
	// Throttled counts the 429s that Options.RPM and Options.TPM caused.
	Throttled int
	// InputTokens and OutputTokens were billed. OutputTokens includes ThinkingTokens.
	InputTokens, OutputTokens, ThinkingTokens int
	// HalfPriceInput and HalfPriceOutput are the part of them at the flex or batch rate.
	HalfPriceInput, HalfPriceOutput int
	// CacheWriteTokens are the input tokens that cost a quarter more.
	CacheWriteTokens int
	// AccessTokens counts the tokens that were given out for a credentials file.
	AccessTokens int
	// BatchJobs counts the jobs created, and Files those of their files that are not deleted.
	BatchJobs, Files int
}

// Cost is the bill in US dollars, at these prices for a million tokens.
func (t Tally) Cost(inputPrice, outputPrice float64) float64 {
	input := float64(t.InputTokens) - float64(t.HalfPriceInput)/2 + float64(t.CacheWriteTokens)/4
	output := float64(t.OutputTokens) - float64(t.HalfPriceOutput)/2
	return (input*inputPrice + output*outputPrice) / 1e6
}

// Tally returns the account so far.
func (s *Server) Tally() Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tally
	t.Requests, t.Files = slices.Clone(t.Requests), len(s.files)
	return t
}

func (s *Server) count(change func(*Tally)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.tally)
}

func (s *Server) fly(by int) {
	s.count(func(t *Tally) {
		s.inFlight += by
		t.PeakInFlight = max(t.PeakInFlight, s.inFlight)
	})
}

type identity struct {
	model, prompt string
	images        uint32
}

type history struct{ number, attempts int }

// register numbers a request, and adds it to the tally.
func (s *Server) register(req *Request) {
	id := identity{model: req.Model, prompt: req.System + req.Prompt}
	var kept []Image
	for _, image := range req.Images {
		id.images = crc32.Update(id.images, crc32.IEEETable, image.Data)
		kept = append(kept, Image{MIMEType: image.MIMEType})
	}
	s.count(func(t *Tally) {
		if s.seen[id] == nil {
			s.seen[id] = &history{number: len(s.seen) + 1}
		}
		s.seen[id].attempts++
		req.Number, req.Attempt = s.seen[id].number, s.seen[id].attempts
		t.Requests = append(t.Requests, *req)
		t.Requests[len(t.Requests)-1].Images = kept
	})
}

const (
	// ImageTokens is what the server bills for an image.
	ImageTokens   = 258
	bytesPerToken = 4
)

func textTokens(text string) int { return (len(text) + bytesPerToken - 1) / bytesPerToken }

// decide works out what becomes of a request, and bills it.
func (s *Server) decide(req Request, scenario string) outcome {
	s.register(&req)
	if s.options.Key != "" && req.Key != s.options.Key {
		return outcome{failure: badKey(req.Key)}
	}
	o := outcome{Reply: Reply{Text: cmp.Or(s.options.Text, DefaultText)}}
	if s.options.Reply != nil {
		o.Reply = s.options.Reply(req)
	}
	_, byModel, _ := strings.Cut(req.Model, "--")
	o.apply(cmp.Or(o.Scenario, byModel, scenario), req)
	if o.failure != nil || o.raw != nil {
		return o
	}
	if context := s.options.ContextTokens; context > 0 && localTokens(req) > context {
		return outcome{failure: contextExceeded(localTokens(req), context)}
	}
	o.InputTokens = cmp.Or(o.InputTokens, ImageTokens*len(req.Images)+textTokens(req.System+req.Prompt))
	if room := max(0, req.MaxOutputTokens-o.ThinkingTokens); req.MaxOutputTokens > 0 && textTokens(o.Text) > room {
		o.Text, o.finish = strings.ToValidUTF8(o.Text[:room*bytesPerToken], ""), cutOff
	}
	o.OutputTokens = cmp.Or(o.OutputTokens, textTokens(o.Text))
	if writesCache(req) {
		o.cacheWrites = o.InputTokens
	}
	s.count(func(t *Tally) {
		input, output := o.InputTokens, o.OutputTokens+o.ThinkingTokens
		if o.failure = s.admit(req, input+output); o.failure != nil {
			return
		}
		t.InputTokens += input
		t.CacheWriteTokens += o.cacheWrites
		t.OutputTokens += output
		t.ThinkingTokens += o.ThinkingTokens
		if o.halfPrice(req) {
			t.HalfPriceInput += input
			t.HalfPriceOutput += output
		}
	})
	o.OutputTokens = cmp.Or(o.claimed, o.OutputTokens)
	return o
}

// localTokens is the input's length at a local server.
func localTokens(req Request) int {
	const side = 28
	tokens := textTokens(req.System + req.Prompt)
	for _, picture := range req.Images {
		size, _, _ := image.DecodeConfig(bytes.NewReader(picture.Data)) // What is no picture counts nothing.
		tokens += (size.Width + side - 1) / side * ((size.Height + side - 1) / side)
	}
	return tokens
}

// writesCache says that OpenAI would write the prompt to its cache, as GPT-6 does by default.
func writesCache(req Request) bool {
	options, _ := req.Body["prompt_cache_options"].(object)
	return req.Format == OpenAI && !req.Batch && !req.Flex && strings.Contains(req.Model, "gpt-6") && options["mode"] != "explicit"
}

type admission struct {
	at     time.Time
	tokens int
}

// admit enforces the limits. s.mu is held.
func (s *Server) admit(req Request, tokens int) *failure {
	if req.Batch {
		return nil
	}
	if s.options.DailyQuota > 0 && s.answers >= s.options.DailyQuota {
		return dailyQuota()
	}
	s.recent = slices.DeleteFunc(s.recent, func(a admission) bool { return req.Time.Sub(a.at) >= time.Minute })
	used := tokens
	for _, a := range s.recent {
		used += a.tokens
	}
	overRPM := s.options.RPM > 0 && len(s.recent) >= s.options.RPM
	overTPM := s.options.TPM > 0 && used > s.options.TPM && len(s.recent) > 0
	if overRPM || overTPM {
		s.tally.Throttled++
		return rateLimit(time.Minute - req.Time.Sub(s.recent[0].at))
	}
	s.answers++
	s.recent = append(s.recent, admission{req.Time, tokens})
	return nil
}
