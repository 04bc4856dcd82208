package server

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"vlmocr/internal/testutil/vlmtest"
)

func (r *testServer) submit(query string, body []byte, headers ...string) reply {
	r.Helper()
	return r.do(r.request(http.MethodPost, "/v1/jobs?"+query, bytes.NewReader(body), headers...))
}

// startJob returns a new job's path.
func (r *testServer) startJob(query string, body []byte) string {
	r.Helper()
	return "/v1/" + r.submit(query, body).is(http.StatusAccepted).header.Get("Location")
}

func (r *testServer) awaitJob(path, part string) {
	r.Helper()
	r.await("the job has "+part, func() bool { return strings.Contains(r.get(path).body, part) })
}

func (r *testServer) delete(path string) reply {
	r.Helper()
	return r.do(r.request(http.MethodDelete, path, nil))
}

func TestJobReportsProgressAndThenItsResult(t *testing.T) {
	opts, _, open := withGatedModel(t)
	r, pdf := start(t, opts), pdfOf("Apples.", "", "Corn.", "Dates.")
	job := r.startJob("format=json,markdown&pages=1-3", pdf)
	r.awaitJob(job, `"state":"running","pages_done":2,"pages_total":3`)
	r.get(job+"/result").is(http.StatusConflict).with("Retry-After", "1")
	open()
	r.awaitJob(job, `"state":"done","pages_done":3,"pages_total":3,"status":"ok","page_count":4,"pages":{"ok":3},"expires_at"`)
	r.get(job+"/result").is(http.StatusOK, `name="json"`, `name="markdown"`).with("Vlmocr-Status", "ok")
	if got, want := r.get(job+"/result?format=markdown").is(http.StatusOK, modelText), r.post("pages=1-3", pdf); got.body != want.body {
		t.Errorf("the job gave %q, and /v1/convert %q", got.body, want.body)
	}
	r.get(job+"/result?format=html").is(http.StatusBadRequest, "the job has no html")
	r.delete(job).is(http.StatusNoContent)
	r.get(job).is(http.StatusNotFound, "no such job")
	r.get(job + "/result").is(http.StatusNotFound)
	r.delete(job).is(http.StatusNotFound)
	r.await("the result is removed", func() bool { return len(r.uploads()) == 0 })
	id := strings.TrimPrefix(job, "/v1/jobs/")
	reply{t: t, body: r.logged() + r.get("/metrics").body}.lacks(id)
}

// disconnectingClient closes its connection the moment that it has the response.
type disconnectingClient struct {
	*httptest.ResponseRecorder
	disconnect context.CancelFunc
}

func (c disconnectingClient) Flush() { c.disconnect() }

func TestJobOutlivesTheConnectionThatCreatedIt(t *testing.T) {
	r := start(t, Options{})
	ctx, disconnect := context.WithCancel(t.Context())
	defer disconnect()
	client := disconnectingClient{httptest.NewRecorder(), disconnect}
	r.check(r.server.submitJob(client, httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/jobs", bytes.NewReader(pdfOf("Words.")))))
	job := "/v1/" + client.Header().Get("Location")
	r.get(job).is(http.StatusOK)
	r.awaitJob(job, `"state":"done"`)
}

func TestFailedJobHasTheErrorOfAConversion(t *testing.T) {
	r := start(t, Options{})
	job := r.startJob("", lockedPDF(t))
	r.awaitJob(job, `"state":"failed"`)
	r.get(job).is(http.StatusOK, "locked").hasCode("locked")
	r.get(job+"/result").is(http.StatusUnprocessableEntity, "locked").hasCode("locked")
}

func TestDeletingAJobCancelsItAndFreesItsSlot(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{Delay: time.Hour})
	opts.Queue, opts.Pipeline.Model.Concurrency = 1, 1
	r := start(t, opts)
	job := r.startJob("", pdfOf("", "", ""))
	r.await("the model is asked", func() bool { return len(model.Tally().Requests) > 0 })
	r.post("", pdfOf("Words.")).is(http.StatusTooManyRequests, "queue is full")
	r.submit("", pdfOf("Words.")).is(http.StatusTooManyRequests, "queue is full")
	r.delete(job).is(http.StatusNoContent)
	r.await("the slot is free", func() bool { return r.metric("vlmocr_documents_held") == 0 })
	if sent, files := len(model.Tally().Requests), r.uploads(); sent != 1 || len(files) > 0 {
		t.Errorf("the model had %d requests, and these files are left: %v", sent, files)
	}
}

func TestJobsAreBoundedInNumberAndSize(t *testing.T) {
	r, pdf := start(t, Options{Jobs: JobLimits{Count: 2, Bytes: 100, TTL: time.Hour}}), pdfOf("Words.")
	small, large := r.startJob("", pdf), r.startJob("format=json", pdf)
	r.awaitJob(small, `"done"`)
	r.awaitJob(large, `"failed"`)
	r.get(large+"/result").is(http.StatusInsufficientStorage, "no room")
	r.submit("", pdf).is(http.StatusTooManyRequests, "too many jobs").with("Retry-After", "10")
	r.delete(large)
	r.submit("", pdf).is(http.StatusAccepted)
}

func TestJobsExpire(t *testing.T) {
	r := start(t, Options{Jobs: JobLimits{Count: 1, Bytes: 10, TTL: time.Millisecond}})
	for range 2 { // the second needs the room that the first had
		r.awaitJob(r.startJob("", pdfOf("Words.")), "no such job")
	}
	if files := r.uploads(); len(files) > 0 || strings.Contains(r.logged(), "no room") {
		t.Errorf("these files are left: %v\n%s", files, r.logged())
	}
}

func TestShutdownCancelsJobs(t *testing.T) {
	opts, asked, _ := withGatedModel(t)
	opts.DrainTimeout = hangTimeout
	r := start(t, opts)
	r.awaitJob(r.startJob("", pdfOf("Words.")), `"done"`)
	r.startJob("", pdfOf(""))
	<-asked
	r.stop()
	r.check(r.ended())
}
