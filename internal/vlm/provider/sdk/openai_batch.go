package sdk

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/sashabaranov/go-openai"

	"vlmocr/vlm"
)

const labelField = "vlmocr_job"

func (o *openAI) line(key string, body json.RawMessage) any {
	return map[string]any{"custom_id": key, "method": http.MethodPost, "url": openai.BatchEndpointChatCompletions, "body": body}
}

func (o *openAI) upload(ctx context.Context, label string, lines []byte) (string, error) {
	file, err := o.sdk.CreateFileBytes(ctx, openai.FileBytesRequest{Name: label + ".jsonl", Bytes: lines, Purpose: openai.PurposeBatch})
	return file.ID, err
}

func (o *openAI) create(ctx context.Context, s Submission) (string, error) {
	job, err := o.sdk.CreateBatch(ctx, openai.CreateBatchRequest{
		InputFileID: s.File, Endpoint: openai.BatchEndpointChatCompletions, Metadata: map[string]any{labelField: s.Label},
	})
	return job.ID, err
}

func (o *openAI) find(ctx context.Context, s Submission) (Match, error) {
	const pageSize = 100
	var after *string
	for range maxListed / pageSize {
		page, err := o.sdk.ListBatch(ctx, after, new(pageSize))
		if err != nil {
			return Match{}, err
		}
		for _, job := range page.Data {
			if job.Metadata[labelField] == s.Label {
				return Match{ID: job.ID}, nil
			}
		}
		if !page.HasMore {
			break
		}
		after = &page.LastID
	}
	return Match{}, nil
}

func (o *openAI) poll(ctx context.Context, id string, _ *exchange) (Job, error) {
	remote, err := o.sdk.RetrieveBatch(ctx, id)
	if err != nil {
		return Job{}, err
	}
	var job Job
	switch remote.Status {
	case "completed":
		job.Ended = true
	case "failed", "cancelled", "expired":
		job.Ended, job.Failure = true, "the batch ended as "+remote.Status
		if remote.Errors != nil && len(remote.Errors.Data) > 0 {
			job.Failure += ": " + remote.Errors.Data[0].Message
		}
	}
	for _, file := range []*string{remote.OutputFileID, remote.ErrorFileID} {
		if file != nil && *file != "" {
			job.Files = append(job.Files, *file)
		}
	}
	return job, nil
}

func (o *openAI) download(ctx context.Context, file string) error {
	content, err := o.sdk.GetFileContent(ctx, file)
	if err != nil {
		return err
	}
	return content.Close()
}

func (o *openAI) remove(ctx context.Context, file, _ string) error {
	return o.sdk.DeleteFile(ctx, file)
}

func (o *openAI) item(line []byte) (key string, status int, body []byte) {
	var item struct {
		Key      string `json:"custom_id"`
		Response struct {
			Status int `json:"status_code"`
			Body   json.RawMessage
		}
		Error struct{ Code string }
	}
	_ = json.Unmarshal(line, &item) // A line that can't be read has no key, and answers nothing.
	switch {
	case item.Response.Status != 0:
		return item.Key, item.Response.Status, item.Response.Body
	case item.Error.Code == "batch_expired", item.Error.Code == "batch_cancelled":
		return "", http.StatusRequestTimeout, line // It never ran, and the job's own failure says why.
	}
	return item.Key, http.StatusInternalServerError, line
}

func (o *openAI) decode(body []byte) (vlm.Reply, error) {
	var resp openai.ChatCompletionResponse
	if err := json.Unmarshal(body, &resp); err != nil {
		return vlm.Reply{}, err
	}
	return o.reply(resp, body)
}
