package sdk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"vlmocr/vlm"
)

// Anthropic's batches have no files: the requests go with the call that creates the
// job, and the job's id stands in for its file of results.

func (a *anthropicAPI) line(key string, body json.RawMessage) any {
	return map[string]any{"custom_id": key, "params": body}
}

func (a *anthropicAPI) upload(context.Context, string, []byte) (string, error) { return "", nil }

func (a *anthropicAPI) create(ctx context.Context, s Submission) (string, error) {
	body := slices.Concat([]byte(`{"requests":[`), bytes.TrimSpace(s.Lines), []byte("]}"))
	for i, b := range body {
		if b == '\n' { // JSON has none inside a line.
			body[i] = ','
		}
	}
	job, err := a.sdk.Batches.New(ctx, anthropic.MessageBatchNewParams{}, option.WithRequestBody("application/json", body))
	if err != nil || job == nil {
		return "", err
	}
	return job.ID, nil
}

// find goes by time and size, as a job has no label. It returns the oldest that fits.
func (a *anthropicAPI) find(ctx context.Context, s Submission) (match Match, err error) {
	// Allows for a local clock that is ahead of the provider's.
	const clockSkew = time.Hour
	const pageSize = 100
	jobs := a.sdk.Batches.ListAutoPaging(ctx, anthropic.MessageBatchListParams{Limit: anthropic.Int(pageSize)})
	for listed := 0; listed < maxListed && jobs.Next(); listed++ {
		job := jobs.Current()
		if job.CreatedAt.Before(s.Created.Add(-clockSkew)) {
			break
		}
		n := job.RequestCounts
		if int(n.Processing+n.Succeeded+n.Errored+n.Canceled+n.Expired) == s.Requests && !slices.Contains(s.Exclude, job.ID) {
			match = Match{ID: job.ID, Unconfirmed: true}
		}
	}
	return match, jobs.Err()
}

func (a *anthropicAPI) poll(ctx context.Context, id string, _ *exchange) (Job, error) {
	remote, err := a.sdk.Batches.Get(ctx, id, anthropic.MessageBatchGetParams{})
	if err != nil || remote == nil || remote.ProcessingStatus != anthropic.MessageBatchProcessingStatusEnded {
		return Job{}, err
	}
	return Job{Ended: true, Files: []string{id}}, nil
}

func (a *anthropicAPI) download(ctx context.Context, id string) error {
	results := a.sdk.Batches.ResultsStreaming(ctx, id, anthropic.MessageBatchResultsParams{})
	if err := results.Err(); err != nil {
		return err
	}
	return results.Close()
}

func (a *anthropicAPI) remove(ctx context.Context, _, id string) error {
	_, err := a.sdk.Batches.Delete(ctx, id, anthropic.MessageBatchDeleteParams{})
	return err
}

// anthropicStatuses gives the HTTP status that a failed item would have had. Any other is 500.
var anthropicStatuses = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
	"billing_error": http.StatusPaymentRequired, "permission_error": http.StatusForbidden,
	"not_found_error": http.StatusNotFound, "request_too_large": http.StatusRequestEntityTooLarge,
}

func (a *anthropicAPI) item(line []byte) (key string, status int, body []byte) {
	var item anthropic.MessageBatchIndividualResponse
	_ = json.Unmarshal(line, &item) // A line that can't be read has no key, and answers nothing.
	switch result := item.Result; result.Type {
	case "succeeded":
		return item.CustomID, http.StatusOK, []byte(result.Message.RawJSON())
	case "errored":
		return item.CustomID, cmp.Or(anthropicStatuses[result.Error.Error.Type], http.StatusInternalServerError), []byte(result.Error.RawJSON())
	default:
		return item.CustomID, http.StatusRequestTimeout, []byte("the batch ended as " + result.Type + "; run the same command again to send it again")
	}
}

func (a *anthropicAPI) decode(body []byte) (vlm.Reply, error) {
	var message anthropic.Message
	if err := json.Unmarshal(body, &message); err != nil {
		return vlm.Reply{}, err
	}
	return anthropicReply(&message)
}
