package vlmtest

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// outcome is what the server does with a request.
type outcome struct {
	Reply
	finish finish
	// failure and raw replace the answer, and are not billed.
	failure *failure
	raw     *response
	// hang and drop are billed, and never answered.
	hang, drop         bool
	noUsage, fullPrice bool
	// neverEnds is billed, and its reply has no end.
	neverEnds bool
	// cacheWrites are the input tokens that cost a quarter more.
	cacheWrites int
	// claimed, if set, is reported in place of the output tokens that are billed.
	claimed int
}

type finish int

const (
	whole finish = iota
	cutOff
	recitation
	safety
	promptBlocked
	modelRefusal
	otherFinish
)

func (o outcome) halfPrice(req Request) bool { return (req.Flex || req.Batch) && !o.fullPrice }

// StatedDelay is the wait that the rate-limit scenario asks for.
const StatedDelay = 50 * time.Millisecond

type scenario func(*outcome, Request)

// scenarios are the faults. Those that begin with "batch-" apply to a whole job; any
// other applies to a job's items too.
var scenarios = map[string]scenario{
	"ok": func(*outcome, Request) {},

	// Answers that are billed.
	"cut-off":       func(o *outcome, _ Request) { o.Text, o.finish = firstHalf(o.Text), cutOff },
	"thinking":      func(o *outcome, _ Request) { o.ThinkingTokens = 83 },
	"thinking-only": func(o *outcome, r Request) { o.Text, o.ThinkingTokens, o.finish = "", r.MaxOutputTokens, cutOff },
	"continuation":  func(o *outcome, _ Request) { o.Text, o.finish = firstHalf(o.Text), cutOff },
	"empty":         says(""),
	"loop":          says(strings.Repeat("The same line comes again and again.\n", 200)),
	"loop-dashes":   says("Contents " + strings.Repeat("-", 6000)),
	"loop-cells":    says("| Item | Price |\n|---|---|\n" + strings.Repeat("|  |  |\n", 600)),
	"apology":       says("I'm sorry, but I can't transcribe this document."),
	"summary":       says("This image shows a page of a document that discusses several topics."),
	"fenced":        func(o *outcome, _ Request) { o.Text = "```markdown\n" + o.Text + "\n```" },
	"fenced-bare":   func(o *outcome, _ Request) { o.Text = "```\n" + o.Text + "\n```" },
	"preamble":      func(o *outcome, _ Request) { o.Text = "Here is the transcription of the page:\n\n" + o.Text },
	"sign-off": func(o *outcome, _ Request) {
		o.Text += "\n\nLet me know if you need the transcription in another form."
	},
	"says-blank":         says("<!-- blank -->"),
	"wrong-language":     says("Гавань открылась в 1731 году, а мельница последовала за ней три года спустя. Рынок переехал позже, и школа тоже."),
	"changed-digit":      func(o *outcome, _ Request) { o.Text = changeDigit(o.Text) },
	"dropped-sentence":   func(o *outcome, _ Request) { o.Text = dropSentence(o.Text) },
	"digit-and-sentence": func(o *outcome, _ Request) { o.Text = changeDigit(dropSentence(o.Text)) },
	"dropped-paragraph":  func(o *outcome, _ Request) { o.Text = o.Text[:max(0, strings.LastIndex(o.Text, "\n\n"))] },
	"invented":           func(o *outcome, _ Request) { o.Text += "\n\nNobody ever wrote these words upon paper." },
	"script":             func(o *outcome, _ Request) { o.Text += "\n\n<script>alert(1)</script>\n\n<p onclick=\"alert(2)\"></p>" },
	"remote-image": func(o *outcome, _ Request) {
		o.Text += "\n\n![](https://tracker.invalid/a.png)\n\n<img src=\"https://tracker.invalid/b.png\" onerror=\"alert(3)\">"
	},
	"recitation":     endsWith(recitation),
	"safety":         endsWith(safety),
	"prompt-blocked": endsWith(promptBlocked),
	"refusal":        endsWith(modelRefusal),
	"other-finish":   endsWith(otherFinish),
	"no-usage":       func(o *outcome, _ Request) { o.noUsage = true },
	"negative-usage": func(o *outcome, _ Request) { o.claimed = -1_000_000 },
	"absurd-usage":   func(o *outcome, _ Request) { o.claimed = math.MaxInt32 },
	"endless-reply":  func(o *outcome, _ Request) { o.neverEnds = true },
	"flex-ignored":   func(o *outcome, _ Request) { o.fullPrice = true },
	"timeout":        func(o *outcome, _ Request) { o.hang = true },
	"disconnect":     func(o *outcome, _ Request) { o.drop = true },
	"endless": func(o *outcome, r Request) {
		o.Text, o.finish = strings.Repeat("and so on ", r.MaxOutputTokens), cutOff
	},

	// Failures that may pass.
	"bad-gateway":  sends(response{status: http.StatusBadGateway, body: "<html>\n<h1>502 Bad Gateway</h1>\n</html>"}),
	"empty-body":   sends(response{body: ""}),
	"no-answer":    sends(response{body: object{}}),
	"broken-json":  sends(response{body: `{"choices": [{"mess`}),
	"server-error": fails(&failure{status: http.StatusInternalServerError, message: "An internal error has occurred."}),
	"overloaded":   fails(&failure{status: 529, message: "The model is overloaded."}),
	"error-in-200": fails(&failure{status: http.StatusBadGateway, message: "Provider returned error", inSuccess: true}),
	"rate-limit":   fails(rateLimit(StatedDelay)),
	"bare-429":     fails(rateLimit(0)),

	// Failures of the one request.
	"bad-request": fails(badRequest("Unable to process input image.")),
	"echo-key": func(o *outcome, r Request) {
		o.failure = badRequest("Request from " + r.Key + "\nwas not understood.")
	},

	// Failures of every request.
	"bad-key":     func(o *outcome, r Request) { o.failure = badKey(r.Key) },
	"daily-quota": fails(dailyQuota()),
	"long-pause":  fails(rateLimit(time.Hour)),
	"no-credit": func(o *outcome, r Request) {
		o.failure = &failure{status: http.StatusTooManyRequests, code: "insufficient_quota", message: "You exceeded your current quota."}
		switch r.Format {
		case Gemini, Vertex:
			o.failure = &failure{status: http.StatusPaymentRequired, message: "Your prepayment credits are depleted."}
		case Anthropic:
			o.failure = badRequest("Your credit balance is too low to access the API.")
		}
	},
	"no-credit-429": fails(&failure{status: http.StatusTooManyRequests, message: "Your prepayment credits are depleted."}),
	"small-context": fails(contextExceeded(5200, 4096)),
	"unknown-model": func(o *outcome, r Request) {
		o.failure = &failure{status: http.StatusNotFound, code: "model_not_found", message: "The model " + r.Model + " does not exist."}
	},
	"no-vision":   fails(&failure{status: http.StatusInternalServerError, message: "image input is not supported - hint: provide the mmproj"}),
	"bad-setting": fails(&failure{status: http.StatusBadRequest, code: "unsupported_value", message: "Thinking level is not supported for this model."}),

	// Jobs, which batch.go acts out.
	batchExpired: nil, batchFailed: nil, batchReplyLost: nil, batchResultsGone: nil,
	batchNotCreated: nil, batchResultsNeedJobDeleted: nil, batchResultsStay: nil,
}

func says(text string) scenario  { return func(o *outcome, _ Request) { o.Text = text } }
func endsWith(f finish) scenario { return func(o *outcome, _ Request) { o.Text, o.finish = "", f } }
func sends(r response) scenario  { return func(o *outcome, _ Request) { o.raw = &r } }
func fails(f *failure) scenario  { return func(o *outcome, _ Request) { o.failure = f } }

func firstHalf(text string) string { return strings.ToValidUTF8(text[:len(text)/2], "") }

// changeDigit misreads the first digit.
func changeDigit(text string) string {
	i := strings.IndexAny(text, "0123456789")
	if i < 0 {
		return text
	}
	return text[:i] + strconv.Itoa((int(text[i]-'0')+1)%10) + text[i+1:]
}

// dropSentence leaves out the second.
func dropSentence(text string) string {
	if parts := strings.SplitN(text, ". ", 3); len(parts) == 3 {
		return parts[0] + ". " + parts[2]
	}
	return text
}

// apply acts out a scenario, if its suffix covers the request. A wrong name
// fails the request, so that a typing mistake can't pass a test.
func (o *outcome) apply(spec string, req Request) {
	if spec == "" {
		return
	}
	name, when, _ := strings.Cut(spec, ".")
	act, known := scenarios[name]
	covered, valid := covers(when, req)
	if !known || !valid {
		o.failure = &failure{status: http.StatusNotFound, message: "vlmtest has no scenario " + spec}
	} else if covered && act != nil {
		o.Scenario = name
		act(o, req)
	}
}

func covers(when string, req Request) (covered, valid bool) {
	if when == "" || when == "once" {
		return when == "" || req.Attempt == 1, true
	}
	if number, ok := strings.CutPrefix(when, "only"); ok {
		n, err := strconv.Atoi(number)
		return req.Number == n, err == nil
	}
	number, ok := strings.CutPrefix(when, "after")
	n, err := strconv.Atoi(number)
	return req.Number > n, ok && err == nil
}
