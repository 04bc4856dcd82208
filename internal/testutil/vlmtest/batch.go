package vlmtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The faults of a whole job. They take no suffix but ".once", for the first job.
const (
	// batchExpired answers the first half of the items only.
	batchExpired = "batch-expired"
	// batchFailed answers none.
	batchFailed = "batch-failed"
	// batchReplyLost creates the job, and drops the connection.
	batchReplyLost = "batch-reply-lost"
	// batchResultsGone has deleted the results.
	batchResultsGone = "batch-results-gone"
	// batchNotCreated drops the connection, and creates nothing.
	batchNotCreated = "batch-not-created"
	// batchResultsNeedJobDeleted refuses to delete Gemini's results, but they go with their job.
	batchResultsNeedJobDeleted = "batch-results-need-job-deleted"
	// batchResultsStay keeps them even then.
	batchResultsStay = "batch-results-stay"
)

// job is a batch job. Its items are answered and billed when it is created.
type job struct {
	id, label, fault     string
	input, output, error string
	polls, items         int
	created              time.Time
}

func (s *Server) addFile(data []byte) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	id = fmt.Sprint("file", s.lastID)
	s.files[id] = data
	return id
}

func (s *Server) file(id string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.files[id]
	return data, ok
}

// serveFile downloads or deletes a file.
func (s *Server) serveFile(c *call, id string) {
	data, ok := s.file(id)
	switch {
	case !ok:
		c.write(notFound().render(c.format))
	case c.r.Method == http.MethodDelete && s.undeletable(id):
		c.write(badRequest("File ID cannot be more than 40 characters.").render(c.format))
	case c.r.Method == http.MethodGet && c.format == Gemini && !strings.HasSuffix(c.path, ":download"):
		c.write(response{body: object{"name": "files/" + id}})
	case c.r.Method == http.MethodDelete:
		s.count(func(*Tally) { delete(s.files, id) })
		c.write(response{body: object{}})
	default:
		c.write(response{body: string(data)})
	}
}

func (s *Server) undeletable(file string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.jobs, func(j *job) bool {
		return j.output == file && (j.fault == batchResultsNeedJobDeleted || j.fault == batchResultsStay)
	})
}

// deleteJob deletes a job and its results.
func (s *Server) deleteJob(c *call, id string) {
	r := notFound().render(c.format)
	s.count(func(*Tally) {
		if i := slices.IndexFunc(s.jobs, func(j *job) bool { return j.id == id }); i >= 0 {
			if s.jobs[i].fault != batchResultsStay {
				delete(s.files, s.jobs[i].output)
			}
			s.jobs, r = slices.Delete(s.jobs, i, i+1), response{body: object{"id": id}}
		}
	})
	c.write(r)
}

// createJob runs the items of an uploaded file, and sends the job as render shows it.
func (s *Server) createJob(c *call, j *job, model string, render func(job) object) {
	input, ok := s.file(j.input)
	if !ok {
		c.write(badRequest("no such input file").render(c.format))
		return
	}
	s.runJob(c, j, model, slices.Collect(bytes.Lines(input)), render)
}

func (s *Server) runJob(c *call, j *job, model string, lines [][]byte, render func(job) object) {
	lost := false
	s.count(func(t *Tally) {
		s.creations++
		if lost = c.scenario == batchNotCreated || c.scenario == batchNotCreated+".once" && s.creations == 1; !lost {
			t.BatchJobs++
			j.id, j.items, j.created = fmt.Sprint("job", t.BatchJobs), len(lines), c.arrived
		}
	})
	if lost {
		panic(http.ErrAbortHandler)
	}
	var output, errors []byte
	for i, line := range lines {
		key, req, err := parseItem(c.format, model, line)
		if err != nil {
			c.write(badRequest(err.Error()).render(c.format))
			return
		}
		req.Key, req.Time, req.Batch = c.key, c.arrived, true
		_, byModel, _ := strings.Cut(req.Model, "--")
		if name, when, _ := strings.Cut(cmp.Or(byModel, c.scenario), "."); when == "" || j.id == "job1" {
			j.fault = name
		}
		r := response{body: "expired"}
		if j.fault != batchFailed && (j.fault != batchExpired || i < len(lines)/2) {
			r = s.decide(req, c.scenario).render(req)
		}
		// Results come in any order.
		if result, failed := renderItem(c.format, key, r); failed {
			errors = append([]byte(result), errors...)
		} else {
			output = append([]byte(result), output...)
		}
	}
	s.publish(j, output, errors)
	if j.fault == batchReplyLost {
		panic(http.ErrAbortHandler)
	}
	c.write(response{body: render(job{id: j.id, label: j.label, input: j.input, items: j.items, created: j.created})})
}

func (s *Server) publish(j *job, output, errors []byte) {
	if j.fault == batchResultsGone {
		j.output = "gone"
	} else if j.fault != batchFailed || j.input == "" { // Anthropic reports each item.
		if len(output) > 0 {
			j.output = s.addFile(output)
		}
		if len(errors) > 0 {
			j.error = s.addFile(errors)
		}
	}
	s.count(func(*Tally) { s.jobs = append(s.jobs, j) })
}

func parseItem(format Format, model string, line []byte) (key string, req Request, err error) {
	var item struct {
		Key                   string
		CustomID              string `json:"custom_id"`
		Request, Body, Params json.RawMessage
	}
	if err := json.Unmarshal(line, &item); err != nil {
		return "", req, err
	}
	body := map[Format]json.RawMessage{Gemini: item.Request, OpenAI: item.Body, Anthropic: item.Params}[format]
	req, err = parseRequest(format, model, body)
	return item.Key + item.CustomID, req, err
}

// renderItem makes a line of results. OpenAI keeps failed items in a file of their own.
func renderItem(format Format, key string, r response) (line string, errorFile bool) {
	body, answered := r.body.(object)
	gemini := format == Gemini
	switch {
	case format == Anthropic:
		return anthropicItem(key, body), false
	case !answered && gemini:
		return "", false
	case !answered:
		return marshal(object{"custom_id": key, "response": nil, "error": object{
			"code": "batch_expired", "message": "This request could not be executed before the completion window expired.",
		}}) + "\n", true
	case gemini && body["error"] != nil:
		e := body["error"].(object)
		// A google.rpc.Status, whose codes are gRPC's.
		const invalidArgument, internal = 3, 13
		code := internal
		if r.status == http.StatusBadRequest {
			code = invalidArgument
		}
		return marshal(object{"key": key, "error": object{"code": code, "message": e["message"]}}) + "\n", false
	case gemini:
		return marshal(object{"key": key, "response": body}) + "\n", false
	}
	status := cmp.Or(r.status, http.StatusOK)
	return marshal(object{"custom_id": key, "response": object{"status_code": status, "body": body}, "error": nil}) + "\n", status != http.StatusOK
}

func (s *Server) pollJob(c *call, id string, render func(job) object) {
	if c.r.Method == http.MethodDelete {
		s.deleteJob(c, id)
		return
	}
	r := notFound().render(c.format)
	s.count(func(*Tally) {
		for _, j := range s.jobs {
			if j.id == id {
				j.polls++
				r = response{body: render(*j)}
			}
		}
	})
	c.write(r)
}

// listJobs returns the newest first.
func (s *Server) listJobs(render func(job) object) []object {
	list := []object{}
	s.count(func(*Tally) {
		for _, j := range slices.Backward(s.jobs) {
			list = append(list, render(*j))
		}
	})
	return list
}

func (s *Server) ended(j job) bool { return j.polls > s.options.BatchPolls }
