package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"vlmocr/vlm"
)

// Job is the state of a batch job.
type Job struct {
	Ended bool
	// Failure says why an ended job may lack answers.
	Failure string
	// Files hold the results.
	Files []string
}

// Submission describes a job that is to be created, or may have been.
type Submission struct {
	Label string
	// File is what [Client.Upload] returned for Lines. Finding a job needs neither.
	File  string
	Lines []byte
	// Created and Requests identify a job at a provider that keeps no label.
	// Exclude lists the jobs that are known to be others.
	Created  time.Time
	Requests int
	Exclude  []string
}

// Match is a job that [Client.Find] found, or zero.
type Match struct {
	ID string
	// Unconfirmed says that only the job's results can show whether it is the right one.
	Unconfirmed bool
}

// Result is one item of a job, with what [Client.Generate] would have returned.
type Result struct {
	Key   string
	Reply vlm.Reply
	Err   error
}

// ErrGone says that the provider doesn't have a job or a file.
var ErrGone = errors.New("the provider no longer has the batch")

var errUndeletable = errors.New("the provider refuses to delete it")

// batchAPI is a batch API. The methods of [Client] say what each call does.
type batchAPI interface {
	line(key string, body json.RawMessage) any
	upload(ctx context.Context, label string, lines []byte) (file string, err error)
	create(ctx context.Context, s Submission) (id string, err error)
	find(ctx context.Context, s Submission) (Match, error)
	poll(ctx context.Context, id string, x *exchange) (Job, error)
	download(ctx context.Context, file string) error
	remove(ctx context.Context, file, id string) error
	// item reads a line of results as the HTTP response that it stands for.
	item(line []byte) (key string, status int, body []byte)
	decode(body []byte) (vlm.Reply, error)
}

// maxListed bounds the search for a job. They are listed newest first.
const maxListed = 2000

// BatchLine is a request as a line of a job's input. Its body is the very one
// that [Client.Generate] would send.
func (c *Client) BatchLine(ctx context.Context, key string, req vlm.Request) ([]byte, error) {
	x, err := newExchange(ctx, req.Images)
	if err != nil {
		return nil, err
	}
	x.captureOnly = true
	if _, err := c.api.generate(x.context(context.WithoutCancel(ctx)), req, x); !errors.Is(err, errCaptured) {
		return nil, c.noResponse(x, err)
	}
	line, err := json.Marshal(c.api.line(key, x.request))
	return append(line, '\n'), err
}

// Upload stores a job's input. A provider that takes it with [Client.Create] has no file.
func (c *Client) Upload(ctx context.Context, label string, lines []byte) (file string, err error) {
	x := &exchange{}
	file, err = c.api.upload(x.context(ctx), label, lines)
	if x.status == http.StatusNotFound {
		return "", c.noBatchAPI()
	}
	return file, c.explain(x, err)
}

func (c *Client) noBatchAPI() error {
	return &vlm.StopError{Kind: vlm.StopConfig, Message: c.address.Host + " has no batch api; leave out --batch"}
}

// Create starts a job, which is billed from then on.
func (c *Client) Create(ctx context.Context, s Submission) (id string, err error) {
	x := &exchange{}
	if id, err = c.api.create(x.context(ctx), s); err == nil && id == "" {
		err = errNoAnswer
	}
	if x.status == http.StatusNotFound && s.File == "" {
		return "", c.noBatchAPI()
	}
	return id, c.explain(x, err)
}

// Find looks for a job whose creation was never confirmed.
func (c *Client) Find(ctx context.Context, s Submission) (Match, error) {
	x := &exchange{}
	match, err := c.api.find(x.context(ctx), s)
	return match, c.explain(x, err)
}

// Poll returns a job's state. Its error may be [ErrGone].
func (c *Client) Poll(ctx context.Context, id string) (Job, error) {
	x := &exchange{}
	job, err := c.api.poll(x.context(ctx), id, x)
	if x.status == http.StatusNotFound {
		return Job{}, ErrGone
	}
	job.Failure = c.secrets.quote(job.Failure)
	return job, c.explain(x, err)
}

// Results reads one of the files of a job with so many requests. Its error may be [ErrGone].
func (c *Client) Results(ctx context.Context, file string, requests int) ([]Result, error) {
	x := &exchange{limit: min(int64(requests)*minReplyLimit, maxResultsLimit)}
	err := c.api.download(x.context(ctx), file)
	// Gemini answers 403 for a file that has expired.
	if x.status == http.StatusNotFound || x.status == http.StatusForbidden {
		return nil, ErrGone
	}
	if err := c.explain(x, err); err != nil {
		return nil, err
	}
	var results []Result
	for line := range bytes.Lines(x.body) {
		key, status, body := c.api.item(line)
		reply, err := c.api.decode(body)
		reply, err = c.outcome(&exchange{status: status, body: body}, reply, err)
		results = append(results, Result{key, reply, err})
	}
	return results, nil
}

// Remove deletes a file at the provider. id is that of the job whose results it
// holds, or "". A file that is gone already is no error.
func (c *Client) Remove(ctx context.Context, file, id string) error {
	x := &exchange{}
	err := c.api.remove(x.context(ctx), file, id)
	// Gemini answers 403 for a file that it doesn't have.
	if x.status == http.StatusNotFound || x.status == http.StatusForbidden && c.options.Provider == Gemini {
		return nil
	}
	if errors.Is(err, errUndeletable) {
		return err
	}
	return c.explain(x, err)
}

// explain checks the status first: genai's download returns an error body as data.
func (c *Client) explain(x *exchange, err error) error {
	switch {
	case x.status >= http.StatusMultipleChoices:
		f, _ := parseServerError(x.status, x.header, x.body)
		return c.classify(f)
	case err == nil:
		return nil
	case !x.answered():
		return c.noResponse(x, err)
	}
	return &Error{Message: fmt.Sprintf("%s sent a reply that cannot be read: %s", c.address.Host, c.secrets.quote(err.Error()))}
}
