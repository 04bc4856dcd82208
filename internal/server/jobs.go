package server

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"time"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/guard"
	"vlmocr/output"
)

const jobsPath = "/v1/jobs"

// jobBody is a job as JSON.
type jobBody struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	State      jobState `json:"state"`
	PagesDone  int      `json:"pages_done"`
	PagesTotal int      `json:"pages_total"`
	// These three are set once the job is done.
	Status    document.Status         `json:"status,omitempty"`
	PageCount int                     `json:"page_count,omitempty"`
	Pages     map[document.Status]int `json:"pages,omitempty"`
	// NoPDF says why a done job's result lacks the PDF that was asked for.
	NoPDF string `json:"no_pdf,omitempty"`
	errorBody
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

func (j job) body() jobBody {
	summary := j.result.summary
	return jobBody{
		ID: j.id, Name: j.name, State: j.state, PagesDone: j.progress.PagesDone, PagesTotal: j.progress.PagesKnown,
		Status: summary.Status, PageCount: summary.PageCount, Pages: summary.Pages, NoPDF: summary.NoPDF,
		errorBody: j.err.body(), ExpiresAt: j.expires.UTC().Truncate(time.Second),
	}
}

// submitJob responds as soon as the upload has ended. The job keeps its slot in the
// queue until it is converted.
func (s *Server) submitJob(w http.ResponseWriter, r *http.Request) error {
	if err := s.jobs.checkRoom(); err != nil {
		return err
	}
	c, err := s.accept(w, r, s.nativeProtocol())
	if err != nil {
		return err
	}
	j, ctx, err := s.jobs.add(c.upload.name)
	if err != nil {
		c.upload.remove()
		s.releaseSlot()
		return err
	}
	go s.runJob(ctx, j.id, c)
	w.Header().Set("Location", "jobs/"+j.id) // relative, so that it works behind a proxy's prefix
	// Check before responding: a client such as curl disconnects as soon as it has read the id.
	disconnected := r.Context().Err() != nil
	if !s.sendJSON(w, http.StatusAccepted, j.body()) || disconnected {
		s.jobs.delete(j.id) // the client has disconnected, and nobody else has the id
	}
	return nil
}

func (s *Server) runJob(ctx context.Context, id string, c *conversion) {
	defer s.releaseSlot()
	c.started = func() { s.jobs.update(id, func(j *job) { j.state = jobRunning }) }
	c.job.Progress = func(p engine.Progress) { s.jobs.update(id, func(j *job) { j.progress = p }) }
	var converted result
	err := guard.Do(func() (err error) {
		if converted, err = s.process(ctx, c); err != nil {
			return err
		}
		return s.jobs.succeed(id, converted)
	})
	if err != nil {
		converted.remove()
		public := apiErrorOf(ctx, err)
		s.logError(c.client, jobsPath, public.status, err)
		s.jobs.fail(id, public)
	}
}

func (s *Server) getJob(w http.ResponseWriter, r *http.Request) error {
	j, err := s.jobs.get(r.PathValue("id"))
	if err == nil {
		s.sendJSON(w, http.StatusOK, j.body())
	}
	return err
}

// getJobResult responds as /v1/convert would have, with all of the job's formats or some.
func (s *Server) getJobResult(w http.ResponseWriter, r *http.Request) error {
	j, err := s.jobs.get(r.PathValue("id"))
	switch {
	case err != nil:
		return err
	case j.state == jobFailed:
		return j.err
	case j.state != jobDone:
		return apiError{status: http.StatusConflict, message: "the job has not ended; try again shortly", retryAfter: retrySoon}
	}
	asked, err := s.parseQuery(r.URL.RawQuery, []string{"format"})
	if err != nil {
		return err
	}
	if r.URL.Query().Has("format") {
		if cause := j.result.summary.NoPDF; cause != "" && slices.Contains(asked.Output.Formats, output.PDF) {
			return errorf(http.StatusUnprocessableEntity, "%s", cause)
		}
		j.result.asForm = false
		if j.result.parts, err = selectParts(j.result.parts, asked.Output.Formats); err != nil {
			return err
		}
	}
	if err = s.sendResult(w, r, j.result); errors.Is(err, fs.ErrNotExist) {
		return errNoJob // it was deleted just now
	}
	return err
}

func selectParts(parts []part, formats []output.Format) (selected []part, err error) {
	for _, format := range formats {
		i := slices.IndexFunc(parts, func(p part) bool { return p.format == format })
		if i < 0 {
			return nil, errorf(http.StatusBadRequest, "the job has no %s; ask for that format when you submit it", format)
		}
		selected = append(selected, parts[i])
	}
	return selected, nil
}

func (s *Server) deleteJob(w http.ResponseWriter, r *http.Request) error {
	if !s.jobs.delete(r.PathValue("id")) {
		return errNoJob
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
