// Package vlmtest is a loopback server that speaks the wire formats of Gemini,
// Vertex AI, OpenAI and Anthropic, their batch APIs included, and keeps its own tally.
//
// Start with [New], and give [Server.BaseURL] to a client. It needs no
// [testing.T]. A fault is chosen by name (see scenarios.go), in any of three places:
//
//	Options{Scenario: "cut-off"}
//	--base-url $URL/scenario/cut-off/v1     (without /v1, unless the format is OpenAI's)
//	--model gpt-6-luna--cut-off
//
// A suffix narrows it. Requests with the same model, prompt and images count as
// one, and are numbered from 1 as they arrive:
//
//	cut-off.once      the first attempt at each request
//	cut-off.only6     every attempt at request 6
//	cut-off.after6    every attempt at requests 7 and up
package vlmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// DefaultText is the answer when the options give none.
const DefaultText = "# Scanned page\n\nThe model read this text from the picture."

// Options says how the server behaves. The zero value answers at once.
type Options struct {
	// Delay passes before each answer. Errors come at once.
	Delay time.Duration
	// Text is the answer, unless Reply is set.
	Text string
	// Reply makes the answer. It is called concurrently.
	Reply func(Request) Reply
	// Scenario is the fault for requests that name none.
	Scenario string
	// Key, if set, is the only API key that is accepted.
	Key string
	// RPM and TPM, if set, are enforced over any minute, with a 429 that states the delay.
	RPM, TPM int
	// DailyQuota, if set, is how many answers are given before the quota is used up.
	DailyQuota int
	// BatchPolls is how often a batch job is reported as running before it ends.
	BatchPolls int
	// ContextTokens, if set, is the context of a local server, which counts a token for each
	// 28 pixels square of a picture and refuses a longer input.
	ContextTokens int
}

// Format is a wire format.
type Format string

// The formats, named as their providers are.
const (
	OpenAI    Format = "openai"
	Gemini    Format = "gemini"
	Vertex    Format = "vertex"
	Anthropic Format = "anthropic"
)

func (f Format) isGoogle() bool { return f == Gemini || f == Vertex }

// Request is a request to a model, in any format.
type Request struct {
	Format Format
	// Path and Header are those of the HTTP request. A batch item has neither.
	Path                  string
	Header                http.Header
	Model, System, Prompt string
	Images                []Image
	MaxOutputTokens       int
	// Flex and Batch are the half-price tiers.
	Flex, Batch bool
	// Key is the API key or access token that came with it.
	Key string
	// Body is the JSON, with the images' data left out.
	Body map[string]any
	// Time is when it arrived.
	Time time.Time
	// Number tells different requests apart, and Attempt the repeats of one. Both start at 1.
	Number, Attempt int
}

// Image is a picture from a request.
type Image struct {
	MIMEType string
	// Data is PNG or JPEG. The tally leaves it out.
	Data []byte
}

// Reply is an answer.
type Reply struct {
	Text string
	// Scenario, if set, is a fault to apply to it.
	Scenario string
	// InputTokens and OutputTokens are worked out from the request and the text
	// when zero. ThinkingTokens come on top of OutputTokens.
	InputTokens, OutputTokens, ThinkingTokens int
}

// Server is a running server.
type Server struct {
	// URL is the root, such as http://127.0.0.1:4000.
	URL string

	options Options
	http    *httptest.Server
	closing chan struct{}

	mu       sync.Mutex
	tally    Tally
	inFlight int
	answers  int
	recent   []admission
	seen     map[identity]*history
	files    map[string][]byte
	jobs     []*job
	lastID   int
	// creations counts the calls to create a job.
	creations int
}

// New starts a server. Close it when done.
func New(options Options) *Server {
	s := &Server{
		options: options, closing: make(chan struct{}),
		seen: map[identity]*history{}, files: map[string][]byte{},
	}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.count(func(t *Tally) { t.Connections++ })
		}
	}
	s.http.Start()
	s.URL = s.http.URL
	return s
}

// Close ends the requests that are waiting, and stops the server.
func (s *Server) Close() {
	close(s.closing)
	s.http.Close()
}

// BaseURL is the address to give a client of that provider.
func (s *Server) BaseURL(provider string) string { return s.ScenarioURL(provider, "") }

// ScenarioURL is [Server.BaseURL] with a fault.
func (s *Server) ScenarioURL(provider, scenario string) string {
	url := s.URL
	if scenario != "" {
		url += "/scenario/" + scenario
	}
	if f := Format(provider); !f.isGoogle() && f != Anthropic {
		url += "/v1"
	}
	return url
}

// call is one HTTP request.
type call struct {
	w      http.ResponseWriter
	r      *http.Request
	format Format
	// root is the path's scenario prefix, and path what follows the API's version.
	root, path    string
	scenario, key string
	body          []byte
	arrived       time.Time
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	c := &call{w: w, r: r, path: r.URL.Path, scenario: s.options.Scenario, arrived: time.Now()}
	if rest, ok := strings.CutPrefix(c.path, "/scenario/"); ok {
		c.scenario, rest, _ = strings.Cut(rest, "/")
		c.root, c.path = "/scenario/"+c.scenario, "/"+rest
	}
	switch {
	case strings.Contains(c.path, "/v1beta/"):
		c.format = Gemini
	case strings.HasPrefix(c.path, "/v1beta1/"):
		c.format = Vertex
	case strings.HasPrefix(c.path, "/v1/messages"):
		c.format = Anthropic
	default:
		c.format = OpenAI
	}
	c.path = strings.NewReplacer("/v1beta1/", "/", "/v1beta/", "/", "/v1/", "/").Replace(c.path)
	c.key = cmp.Or(r.Header.Get("X-Goog-Api-Key"), r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	c.body = make([]byte, max(0, r.ContentLength))
	if _, err := io.ReadFull(r.Body, c.body); err != nil {
		return
	}
	switch {
	case c.path == tokenPath:
		s.serveToken(c)
	case strings.HasSuffix(c.path, ":generateContent"), c.path == "/chat/completions", c.path == "/messages":
		s.generate(c)
	case s.options.Key != "" && c.key != s.options.Key:
		c.write(badKey(c.key).render(c.format))
	case c.format == Gemini:
		s.serveGeminiBatch(c)
	case c.format == Anthropic:
		s.serveAnthropicBatch(c)
	default:
		s.serveOpenAIBatch(c)
	}
}

func (s *Server) generate(c *call) {
	_, model, _ := strings.Cut(strings.TrimSuffix(c.path, ":generateContent"), "/models/")
	req, err := parseRequest(c.format, model, c.body)
	if err != nil {
		c.write(badRequest(err.Error()).render(c.format))
		return
	}
	req.Key, req.Time, req.Path, req.Header = c.key, c.arrived, c.r.URL.Path, c.r.Header
	if c.format == Vertex {
		req.Flex = c.r.Header.Get("X-Vertex-AI-LLM-Shared-Request-Type") == "flex"
	}
	s.fly(+1)
	o := s.decide(req, c.scenario)
	var due <-chan time.Time
	if o.failure != nil {
		due = time.After(0)
	} else if !o.hang {
		due = time.After(s.options.Delay)
	}
	select {
	case <-due:
	case <-c.r.Context().Done():
	case <-s.closing:
	}
	// Before the reply, which lets the client send its next request.
	s.fly(-1)
	if o.hang || o.drop {
		panic(http.ErrAbortHandler)
	}
	if o.neverEnds {
		c.writeForever()
		return
	}
	c.write(o.render(req))
}

// writeForever sends the start of a JSON string that goes on until the client leaves.
func (c *call) writeForever() {
	piece := strings.Repeat("and so on ", 10_000)
	for _, err := io.WriteString(c.w, `{"text":"`); err == nil; {
		_, err = io.WriteString(c.w, piece)
	}
}

// response is an HTTP response. A body that is no string is sent as JSON.
type response struct {
	status int
	header map[string]string
	body   any
}

type object = map[string]any

func (c *call) write(r response) {
	for name, value := range r.header {
		c.w.Header().Set(name, value)
	}
	text, raw := r.body.(string)
	if !raw {
		c.w.Header().Set("Content-Type", "application/json")
		text = marshal(r.body)
	}
	c.w.WriteHeader(cmp.Or(r.status, http.StatusOK))
	_, _ = io.WriteString(c.w, text) // The client may have gone.
}

func marshal(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
