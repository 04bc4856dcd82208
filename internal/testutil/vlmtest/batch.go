package vlmtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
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
)

// job is a batch job. Its items are answered and billed when it is created.
type job struct {
	id, label, fault     string
	input, output, error string
	polls                int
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
		c.write(notFound().render(c.gemini))
	case c.r.Method == http.MethodDelete:
		s.count(func(*Tally) { delete(s.files, id) })
		c.write(response{body: object{}})
	default:
		c.write(response{body: string(data)})
	}
}

// createJob runs the items of an uploaded file, and sends the job as render shows it.
func (s *Server) createJob(c *call, j *job, model string, render func(job) object) {
	input, ok := s.file(j.input)
	if !ok {
		c.write(badRequest("no such input file").render(c.gemini))
		return
	}
	lines := slices.Collect(bytes.Lines(input))
	s.count(func(t *Tally) {
		t.BatchJobs++
		j.id = fmt.Sprint("job", t.BatchJobs)
	})
	var output, errors []byte
	for i, line := range lines {
		key, req, err := parseItem(c.gemini, model, line)
		if err != nil {
			c.write(badRequest(err.Error()).render(c.gemini))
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
		if result, failed := renderItem(c.gemini, key, r); failed {
			errors = append([]byte(result), errors...)
		} else {
			output = append([]byte(result), output...)
		}
	}
	s.publish(j, output, errors)
	if j.fault == batchReplyLost {
		panic(http.ErrAbortHandler)
	}
	c.write(response{body: render(job{id: j.id, label: j.label, input: j.input})})
}

func (s *Server) publish(j *job, output, errors []byte) {
	if j.fault == batchResultsGone {
		j.output = "gone"
	} else if j.fault != batchFailed {
		if len(output) > 0 {
			j.output = s.addFile(output)
		}
		if len(errors) > 0 {
			j.error = s.addFile(errors)
		}
	}
	s.count(func(*Tally) { s.jobs = append(s.jobs, j) })
}

func parseItem(gemini bool, model string, line []byte) (key string, req Request, err error) {
	var item struct {
		Key           string
		CustomID      string `json:"custom_id"`
		Request, Body json.RawMessage
	}
	if err := json.Unmarshal(line, &item); err != nil {
		return "", req, err
	}
	if gemini {
		req, err = parseRequest(true, model, item.Request)
		return item.Key, req, err
	}
	req, err = parseRequest(false, "", item.Body)
	return item.CustomID, req, err
}

// renderItem makes a line of results. OpenAI keeps failed items in a file of their own.
func renderItem(gemini bool, key string, r response) (line string, errorFile bool) {
	body, answered := r.body.(object)
	switch {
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
	r := notFound().render(c.gemini)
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
