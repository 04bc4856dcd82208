package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"vlmocr/input"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/testutil/vlmtest"
)

func TestErrorResponses(t *testing.T) {
	for status, test := range errorTests {
		t.Run(strconv.Itoa(status), func(t *testing.T) { test(t, status) })
	}
}

// errorTests causes each error that openapi.yaml lists for a conversion.
var errorTests = map[int]func(t *testing.T, status int){
	http.StatusBadRequest: func(t *testing.T, status int) {
		r, pdf := start(t, Options{}), pdfOf("Words.")
		for _, name := range []string{"path", "url", "provider", "base-url", "model", "images"} {
			r.post(name+"=x", pdf).is(status, `there is no parameter "`+name)
		}
		r.post("format=docx", pdf).is(status, `there is no format "docx"`)
		r.post("format=", pdf).is(status, "there is no format")
		r.post("pages=3-1", pdf).is(status, `"3-1" is not a page`)
		r.post("pages=%zz", pdf).is(status, "malformed")
		file := [3]string{"file", "a.pdf", string(pdf)}
		r.postForm("").is(status, `one field, "file"`)
		r.postForm("", file, file).is(status, `one field, "file"`)
		r.postForm("", file, [3]string{"format", "", "json"}).is(status, "go in the query")
		body, contentType := form(file)
		r.post("", body[:len(body)/2], "Content-Type", contentType).is(status, "cut short")
		r.post("", body, "Content-Type", "multipart/form-data").is(status, "malformed")
	},
	http.StatusUnauthorized: func(t *testing.T, status int) {
		const token = "open-sesame"
		r, pdf := start(t, Options{Token: token}), pdfOf("Words.")
		for _, wrong := range []string{"", "Bearer", "Bearer " + token[:4], "Bearer " + token + "s", "Basic " + token, token} {
			r.post("", pdf, "Authorization", wrong).is(status, "Authorization: Bearer").lacks(token)
		}
		for pattern, route := range r.server.routes() {
			if method, path, _ := strings.Cut(strings.Replace(pattern, "{id}", "1", 1), " "); !route.public || strings.HasPrefix(path, "/v1/") {
				r.do(r.request(method, path, nil)).is(status)
			}
		}
		r.post("token="+token, pdf).is(status)
		r.post("", pdf, "Authorization", "bearer "+token, "Host", "ocr.example").is(http.StatusOK, "Words.")
		r.get("/").is(http.StatusOK, `id="token"`).lacks(token)
		r.get("/healthz").is(http.StatusOK)
		r.get("/metrics").is(http.StatusOK).lacks(token)
		reply{t: t, body: r.logged()}.lacks(token[:4])
	},
	http.StatusForbidden: func(t *testing.T, status int) {
		r, pdf := start(t, Options{}), pdfOf("Words.")
		r.post("", pdf, "Sec-Fetch-Site", "cross-site").is(status, "another origin")
		r.post("", pdf, "Sec-Fetch-Site", "same-site").is(status, "another origin")
		r.post("", pdf, "Origin", "http://other.example").is(status, "another origin")
		r.post("", pdf, "Origin", "http://"+r.address).is(http.StatusOK)
		for _, host := range []string{"rebound.example:8080", "localhost.example", "127.0.0.1.example"} {
			r.post("", pdf, "Host", host, "Sec-Fetch-Site", "same-origin").is(status, "only to localhost")
			r.get("/metrics", "Host", host).is(status)
		}
		for _, host := range []string{"localhost", "LOCALHOST:8080", "[::1]:8080"} {
			r.post("", pdf, "Host", host).is(http.StatusOK)
		}
	},
	http.StatusRequestTimeout: func(t *testing.T, status int) {
		r := start(t, Options{Queue: 1}, shortGrace)
		stalled := r.begin("", 1<<20)
		_, _ = stalled.Write(make([]byte, 1<<19))
		r.responseOn(stalled).is(status, "stalled")
		trickling := r.begin("", 1<<20)
		go func() {
			for err := error(nil); err == nil; time.Sleep(r.server.minRate.grace / 10) {
				_, err = trickling.Write([]byte("x"))
			}
		}()
		r.responseOn(trickling).is(status, "too slow")
		r.post("", pdfOf("The place is free.")).is(http.StatusOK)
	},
	http.StatusRequestEntityTooLarge: func(t *testing.T, status int) {
		pdf := pdfOf("Words.")
		r := start(t, Options{Pipeline: engine.Options{Limits: input.Limits{FileBytes: int64(len(pdf))}}})
		r.post("", pdf).is(http.StatusOK)
		r.postForm("", [3]string{"file", "a.pdf", string(pdf)}).is(http.StatusOK)
		over := append(pdf, '\n')
		r.post("", over).is(status, "larger than", "operator")
		r.postForm("", [3]string{"file", "a.pdf", string(over)}).is(status)
		r.do(r.request(http.MethodPost, "/v1/convert", io.MultiReader(bytes.NewReader(over)))).is(status) // of unstated length
		// Many clients read nothing until they have sent everything.
		const large = 32 << 20
		conn := r.begin("", large)
		_, err := conn.Write(make([]byte, large))
		r.check(err)
		r.responseOn(conn).is(status)
	},
	http.StatusUnprocessableEntity: func(t *testing.T, status int) {
		r := start(t, Options{Pipeline: engine.Options{Limits: input.Limits{Pages: 2}}})
		r.post("", nil).is(status, "the file is empty")
		r.post("", []byte("just words")).is(status, "not a document")
		r.post("", pdfOf("Words.")[:40]).is(status, "cut short")
		r.post("", pdfOf("One.", "Two.", "Three.")).is(status, "3 pages are more than the limit of 2")
		r.post("pages=5", pdfOf("Words.")).is(status, "the last page is 1")
		r.post("", pdfOf("")).is(status, "no page could be read; page 1:", "operator").lacks("API_KEY")
		r.postForm("", [3]string{"file", "a.pdf", "<html>Not found</html>"}).is(status, "failed download")
	},
	http.StatusTooManyRequests: func(t *testing.T, status int) {
		opts, asked, open := withGatedModel(t)
		opts.Queue = 1
		r := start(t, opts)
		first := r.postAsync(pdfOf(""))
		<-asked
		r.post("", pdfOf("Words.")).is(status, "queue is full").with("Retry-After", "1")
		r.get("/healthz").is(http.StatusOK)
		open()
		(<-first).is(http.StatusOK, modelText)
		r.await("the slot is free", func() bool { return r.metric("vlmocr_documents_held") == 0 })
		r.post("", pdfOf("Words.")).is(http.StatusOK)
	},
	http.StatusInternalServerError: func(t *testing.T, status int) {
		missing := filepath.Join(t.TempDir(), "missing")
		r := start(t, Options{Pipeline: engine.Options{WorkerExecutable: missing}})
		r.post("", pdfOf("Words.")).is(status, "its log").lacks(missing)
		r.get("/healthz").is(http.StatusServiceUnavailable, "no worker").lacks(missing)
		r.check(os.Remove(r.temp))
		r.post("", pdfOf("Words.")).is(status).lacks(r.temp)
		reply{t: t, body: r.logged()}.is(0, "cannot start a MuPDF worker", r.temp)
	},
	http.StatusBadGateway: func(t *testing.T, status int) {
		opts, _ := withModel(t, vlmtest.Options{Scenario: "server-error"})
		r := start(t, opts)
		r.post("", pdfOf("")).is(status, "answered 500")
		r.post("", pdfOf("Words.", "")).is(http.StatusOK, "Words.", "<!-- page 2 failed").with("Vlmocr-Status", "degraded")
	},
	http.StatusServiceUnavailable: func(t *testing.T, status int) {
		opts, model := withModel(t, vlmtest.Options{DailyQuota: 1})
		r := start(t, opts)
		r.post("", pdfOf("")).is(http.StatusOK, modelText)
		for range 2 {
			r.post("", pdfOf("Words.", "")).is(status, "daily quota", "try again later").lacks("same command").with("Retry-After", "60")
		}
		r.post("", pdfOf("Words.")).is(http.StatusOK)
		r.post("", pdfOf("")).is(http.StatusOK, modelText) // from the cache
		if sent := len(model.Tally().Requests); sent != 2 {
			t.Errorf("the model had %d requests, want one answered and one refused", sent)
		}
	},
}

func shortGrace(s *Server) { s.minRate.grace = 500 * time.Millisecond }

func TestStopByProviderExpires(t *testing.T) {
	for scenario, cause := range map[string]string{"daily-quota.once": "daily quota", "bad-key.once": "refused the key"} {
		t.Run(scenario, func(t *testing.T) {
			opts, _ := withModel(t, vlmtest.Options{Scenario: scenario})
			opts.Pipeline.Model.StopFor = 20 * time.Millisecond
			r, scan := start(t, opts), pdfOf("")
			r.post("", scan).is(http.StatusServiceUnavailable, cause).with("Retry-After", "1")
			r.await("the scan is read", func() bool { return r.post("", scan).status == http.StatusOK })
		})
	}
}

func TestCostCapIsSharedByAllRequests(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply {
		return vlmtest.Reply{Text: vlmtest.DefaultText, OutputTokens: 2000}
	}})
	opts.Pipeline.Model.MaxCost = 0.1
	r := start(t, opts)
	var got reply
	for n := 0; n < 30 && got.status != http.StatusServiceUnavailable; n++ {
		got = r.post("", pdfOf(strconv.Itoa(n), ""))
	}
	got.is(http.StatusServiceUnavailable, "cost cap of 0.1 USD is reached", "restart it").with("Retry-After", "")
	if spent := model.Tally().Cost(1, 4); spent == 0 || spent > opts.Pipeline.Model.MaxCost {
		t.Errorf("%v USD were spent", spent)
	}
	r.post("", pdfOf("Text is free.")).is(http.StatusOK)
}

func TestHangingUpCancelsTheWork(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{Delay: time.Hour})
	opts.Pipeline.Model.Concurrency = 1
	r := start(t, opts)
	body, contentType := form([3]string{"file", "a.pdf", string(pdfOf("", "", ""))})
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		req := r.request(http.MethodPost, "/v1/convert", bytes.NewReader(append(body, make([]byte, 8<<10)...)), "Content-Type", contentType)
		if resp, err := http.DefaultClient.Do(req.WithContext(ctx)); err == nil {
			resp.Body.Close()
		}
	}()
	r.await("the model is asked", func() bool { return len(model.Tally().Requests) > 0 })
	hangUp()
	r.await("the request has ended", func() bool { return r.metric(`vlmocr_http_requests_total{code="499",route="/v1/convert"}`) == 1 })
	if sent, files := len(model.Tally().Requests), r.uploads(); sent != 1 || len(files) > 0 {
		t.Errorf("the model had %d requests, and these files are left: %v", sent, files)
	}
	if r.metric("vlmocr_model_unanswered_cost_usd_total") == 0 {
		t.Error("the request in flight was not counted")
	}
}
