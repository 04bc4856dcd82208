package cli

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// modelFault is a scenario, and what must come of it.
type modelFault struct {
	scenario string
	// cause is empty if the page comes out right.
	cause string
	// needsLayer says that only a text layer can show the fault.
	needsLayer bool
	// passing faults are not remembered.
	passing bool
}

var modelFaults = []modelFault{
	{scenario: "ok"}, {scenario: "thinking"}, {scenario: "fenced"}, {scenario: "fenced-bare"}, {scenario: "preamble"},
	{scenario: "sign-off"}, {scenario: "script"}, {scenario: "remote-image"},
	{scenario: "cut-off.once"}, {scenario: "loop.once"}, {scenario: "rate-limit.once"}, {scenario: "error-in-200.once"},
	{scenario: "changed-digit", needsLayer: true}, {scenario: "dropped-sentence", needsLayer: true},
	{scenario: "digit-and-sentence", needsLayer: true}, {scenario: "dropped-paragraph", needsLayer: true},
	{scenario: "invented", needsLayer: true},
	{scenario: "wrong-language", cause: "language", needsLayer: true},
	{scenario: "cut-off", cause: "cut off"}, {scenario: "thinking-only", cause: "cut off"},
	{scenario: "loop", cause: "repeats"}, {scenario: "loop-dashes", cause: "repeats"}, {scenario: "loop-cells", cause: "repeats"},
	{scenario: "empty", cause: "empty"}, {scenario: "says-blank", cause: "empty"},
	{scenario: "apology", cause: "declined"}, {scenario: "summary", cause: "describes"},
	{scenario: "recitation", cause: "blocked"}, {scenario: "safety", cause: "blocked"},
	{scenario: "prompt-blocked", cause: "blocked"}, {scenario: "refusal", cause: "blocked"},
	{scenario: "bad-request", cause: "unable to process"}, {scenario: "echo-key", cause: "[redacted]"},
	{scenario: "bad-gateway", cause: "502", passing: true}, {scenario: "error-in-200", cause: "returned error", passing: true},
	{scenario: "no-answer", cause: "no answer", passing: true}, {scenario: "disconnect", cause: "127.0.0.1", passing: true},
}

// Each fault meets a scan and a printed page, which are documents of one run.
func TestModelFaultsNeverPassForText(t *testing.T) {
	withEveryFormat(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			return vlmtest.Reply{Text: slipText, Scenario: modelFaults[slipNumber(req)/2].scenario}
		}})
		for i, f := range modelFaults {
			printed, scanned := pdftest.New(), pdftest.New()
			addPrintedSlip(printed, 2*i)
			addScannedSlip(scanned, 2*i+1)
			r.write("in/printed-"+f.scenario+".pdf", printed.Bytes())
			if !f.needsLayer {
				r.write("in/scanned-"+f.scenario+".pdf", scanned.Bytes())
			}
		}
		check := func(got modelRun) {
			for _, d := range got.report.Documents {
				name := strings.TrimSuffix(filepath.Base(d.Path), ".pdf")
				kind, scenario, _ := strings.Cut(name, "-")
				f := modelFaults[slices.IndexFunc(modelFaults, func(f modelFault) bool { return f.scenario == scenario })]
				status, text := document.StatusOK, r.read("out/"+name+".md")
				switch {
				case f.cause != "" && kind == "scanned":
					status = document.StatusFailed
					r.lacks(name, text, "years later", "sorry", "again and again", "image shows")
				case f.cause != "":
					status = document.StatusDegraded
					_, text, _ = strings.Cut(text, "-->\n\n")
					fallthrough
				default:
					r.equal(name, text, slipText+"\n")
				}
				r.equal(name+": "+d.Error, d.Status, status)
				r.has(name+": the cause", d.Error, f.cause)
			}
		}
		args := []string{r.path("in"), "-o", r.path("out"), "--recognizer", "vlm", "--retries", "1", "--concurrency", "16"}
		check(r.convert(exitPartial, args...))

		again := r.convert(exitPartial, append(args, "--retries", "0")...)
		check(again)
		r.has("stderr", again.stderr, "--force")
		passing := 0
		for _, f := range modelFaults {
			if f.passing {
				passing += 2
			}
		}
		r.equal("requests of the second run", len(again.sent), passing)

		_ = filepath.WalkDir(r.path("cache"), func(path string, _ fs.DirEntry, _ error) error {
			name, _ := filepath.Rel(r.dir, path)
			r.lacks(name, r.read(name), modelKey)
			return nil
		})
	})
}

func TestModelAnswersThatOnlyLookFaulty(t *testing.T) {
	controls := []struct{ answer, want string }{
		{"I'm sorry that I can't come to dinner on Friday.\n\nYours, Ada", "I'm sorry that I can't come"},
		{"| Day | Shift |\n|---|---|\n" + strings.Repeat("| Monday | off |\n", 30), strings.Repeat("| Monday | off |\n", 30)},
		{"```go\nfunc main() {\n\tprintln(1)\n}\n```", "```go\nfunc main() {\n\tprintln(1)\n}\n```"},
		{"Here is the agenda:\n\n1. Minutes", "Here is the agenda:"},
		{"$$\\frac{a}{b \\tag{2a}$$", "\\frac{a}{b}"},
	}
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			return vlmtest.Reply{Text: controls[slipNumber(req)-1].answer}
		}})
		got := r.convert(exitOK, r.scans(len(controls)))
		r.equal("requests", len(got.sent), len(controls))
		for _, c := range controls {
			r.has("the output", got.stdout, c.want)
		}
	})
}

func TestModelThatTranslatesAScanIsFlagged(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			return vlmtest.Reply{Text: slipText, Scenario: map[int]string{2: "wrong-language"}[slipNumber(req)]}
		}})
		path := r.scans(3)
		r.has("stderr", r.convert(exitPartial, path).stderr, "page 2 degraded", "translation")
		r.has("stderr", r.convert(exitPartial, path, "--pages", "2", "--lang", "en").stderr, "page 2 degraded", "translation")
		r.convert(exitOK, path, "--lang", "en,ru")
	})
}

func TestModelFailureIsRememberedUntilForced(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			reply := numberedReply(req)
			reply.Scenario = map[int]string{2: "bad-request.once"}[slipNumber(req)]
			return reply
		}})
		path := r.scans(3)
		first := r.convert(exitPartial, path)
		r.has("the output", first.stdout, numberedText(1), "<!-- page 2 failed: ", numberedText(3))
		second := r.convert(exitPartial, path)
		r.equal("requests and renders", []int{len(second.sent), second.renders()}, []int{0, 0})
		r.equal("the second output", second.stdout, first.stdout)
		forced := r.convert(exitOK, path, "--force")
		r.equal("requests and renders", []int{len(forced.sent), forced.renders()}, []int{1, 1})
		r.equal("the output", forced.stdout, numberedOutput(1, 2, 3))
	})
}

func TestModelTimeoutFailsThePage(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Scenario: "timeout"})
		got := r.convert(exitNothing, r.scans(1), "--timeout", "200ms", "--retries", "0")
		r.has("stderr", got.stderr, "page 1 failed", "127.0.0.1")
	})
}

func TestModelStopsAreOneLine(t *testing.T) {
	withEveryFormat(t, func(r *modelRig) {
		server, path := r.serve(vlmtest.Options{}), r.scans(4)
		for _, c := range []struct {
			scenario, remedy string
			code             int
		}{
			{"bad-key", map[bool]string{true: "_CREDENTIALS", false: "_API_KEY"}[r.provider == "vertex"], exitUsage}, {"unknown-model", "--model", exitUsage},
			{"no-credit", "add credit", exitStopped}, {"daily-quota", "daily quota", exitStopped},
		} {
			got := r.convert(c.code, path, "--concurrency", "1", "--base-url", server.ScenarioURL(r.provider, c.scenario))
			announcement, stop, _ := strings.Cut(got.stderr, "\n")
			r.has("the first line", announcement, "sending pages to", "127.0.0.1")
			r.has("the stop", stop, c.remedy)
			r.equal(got.stderr+"lines, requests and output", []int{strings.Count(stop, "\n"), len(got.sent), len(got.stdout)}, []int{1, 1, 0})
			r.equal("status", got.report.Documents[0].Status, statusStopped)
		}
	})
}

func TestModelFallbackOnTheOtherProvider(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		other := map[string]string{"gemini": "openai", "openai": "gemini"}[r.provider]
		server := r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			reply := numberedReply(req)
			if req.Model != "spare" && slipNumber(req) == 2 {
				reply.Scenario = "recitation"
			}
			return reply
		}})
		got := r.convert(exitOK, r.scans(3), "--fallback-model", other+":spare", "--fallback-base-url", server.BaseURL(other))
		r.equal("the output", got.stdout, numberedOutput(1, 2, 3))
		spare := slices.DeleteFunc(got.sent, func(req vlmtest.Request) bool { return string(req.Format) == r.provider })
		r.equal("requests to the other provider", len(spare), 1)
		r.billed(got)
	})
}
