package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"vlmocr/vlm"
)

func (g *gemini) line(key string, body json.RawMessage) any {
	return map[string]any{"key": key, "request": body}
}

func (g *gemini) upload(ctx context.Context, label string, lines []byte) (string, error) {
	sdk, err := g.sdk()
	if err != nil {
		return "", err
	}
	file, err := sdk.Files.Upload(ctx, bytes.NewReader(lines), &genai.UploadFileConfig{MIMEType: "application/jsonl", DisplayName: label})
	if err != nil {
		return "", err
	}
	return file.Name, nil
}

func (g *gemini) create(ctx context.Context, s Submission) (string, error) {
	sdk, err := g.sdk()
	if err != nil {
		return "", err
	}
	job, err := sdk.Batches.Create(ctx, g.options.Model, &genai.BatchJobSource{FileName: s.File}, &genai.CreateBatchJobConfig{DisplayName: s.Label})
	if err != nil {
		return "", err
	}
	return job.Name, nil
}

func (g *gemini) find(ctx context.Context, s Submission) (Match, error) {
	sdk, err := g.sdk()
	if err != nil {
		return Match{}, err
	}
	listed := 0
	for job, err := range sdk.Batches.All(ctx) {
		if listed++; err != nil || listed > maxListed {
			return Match{}, err
		}
		if job.DisplayName == s.Label {
			return Match{ID: job.Name}, nil
		}
	}
	return Match{}, nil
}

func (g *gemini) poll(ctx context.Context, id string, x *exchange) (Job, error) {
	sdk, err := g.sdk()
	if err != nil {
		return Job{}, err
	}
	remote, err := sdk.Batches.Get(ctx, id, nil)
	if err != nil {
		return Job{}, err
	}
	var job Job
	_, state, _ := strings.Cut(string(remote.State), "_STATE_")
	switch state {
	case "SUCCEEDED", "PARTIALLY_SUCCEEDED":
		job.Ended = true
	case "FAILED", "CANCELLED", "EXPIRED":
		job.Ended, job.Failure = true, "the batch ended as "+state
		// The SDK drops the job's error.
		if f, failed := parseServerError(x.status, x.header, x.body); failed {
			job.Failure += ": " + f.text()
		}
	}
	if remote.Dest != nil && remote.Dest.FileName != "" {
		job.Files = []string{remote.Dest.FileName}
	}
	return job, nil
}

func (g *gemini) download(ctx context.Context, file string) error {
	sdk, err := g.sdk()
	if err == nil {
		_, err = sdk.Files.Download(ctx, genai.NewDownloadURIFromFile(&genai.File{DownloadURI: file}), nil)
	}
	return err
}

func (g *gemini) remove(ctx context.Context, file, id string) error {
	sdk, err := g.sdk()
	if err != nil {
		return err
	}
	if _, err := sdk.Files.Delete(ctx, file, nil); err == nil || id == "" {
		return err
	}
	// The API gives results a longer name than its delete call accepts. Deleting the job
	// is the only other way, and it is not documented to take the results with it.
	if _, err := sdk.Batches.Delete(ctx, id, nil); err != nil && ctx.Err() != nil {
		return err
	}
	if _, err := sdk.Files.Get(ctx, file, nil); err != nil {
		return err
	}
	return errUndeletable
}

func (g *gemini) item(line []byte) (key string, status int, body []byte) {
	var item struct {
		Key      string
		Response json.RawMessage
		Error    struct{ Code int }
	}
	_ = json.Unmarshal(line, &item) // A line that can't be read has no key, and answers nothing.
	const invalidArgument = 3       // An item's code is gRPC's.
	switch {
	case present(item.Response):
		return item.Key, http.StatusOK, item.Response
	case item.Error.Code == invalidArgument, item.Error.Code == http.StatusBadRequest:
		return item.Key, http.StatusBadRequest, line
	}
	return item.Key, http.StatusInternalServerError, line
}

func (g *gemini) decode(body []byte) (vlm.Reply, error) {
	var resp genai.GenerateContentResponse
	if err := json.Unmarshal(body, &resp); err != nil {
		return vlm.Reply{}, err
	}
	return g.reply(&resp)
}
