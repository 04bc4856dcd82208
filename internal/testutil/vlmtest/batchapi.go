package vlmtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"
)

func (s *Server) serveGeminiBatch(c *call) {
	id := path.Base(c.path)
	switch {
	case c.path == "/upload/files":
		upload := s.URL + c.root + "/upload/v1beta/chunks/" + s.addFile(nil)
		c.write(response{header: map[string]string{"X-Goog-Upload-Url": upload}, body: object{}})
	case strings.HasPrefix(c.path, "/upload/chunks/"):
		s.count(func(*Tally) { s.files[id] = append(s.files[id], c.body...) })
		status := "active"
		if strings.Contains(c.r.Header.Get("X-Goog-Upload-Command"), "finalize") {
			status = "final"
		}
		c.write(response{header: map[string]string{"X-Goog-Upload-Status": status}, body: object{"file": object{"name": "files/" + id}}})
	case strings.HasPrefix(c.path, "/files/"):
		s.serveFile(c, strings.TrimSuffix(id, ":download"))
	case strings.HasSuffix(c.path, ":batchGenerateContent"):
		var wire struct {
			Batch struct {
				DisplayName string
				InputConfig struct{ FileName string }
			}
		}
		_ = json.Unmarshal(c.body, &wire) // A bad body names no file, which createJob refuses.
		j := &job{label: wire.Batch.DisplayName, input: path.Base(wire.Batch.InputConfig.FileName)}
		s.createJob(c, j, strings.TrimSuffix(id, ":batchGenerateContent"), s.geminiJob)
	case c.path == "/batches":
		c.write(response{body: object{"operations": s.listJobs(s.geminiJob)}})
	case strings.HasPrefix(c.path, "/batches/"):
		s.pollJob(c, id, s.geminiJob)
	default:
		c.write(notFound().render(c.format))
	}
}

func (s *Server) geminiJob(j job) object {
	metadata := object{"displayName": j.label, "state": "BATCH_STATE_RUNNING"}
	wire := object{"name": "batches/" + j.id, "metadata": metadata}
	if !s.ended(j) {
		return wire
	}
	switch j.fault {
	case batchFailed:
		metadata["state"], wire["error"] = "BATCH_STATE_FAILED", object{"code": 8, "message": "Enqueued token limit reached."}
	case batchExpired:
		metadata["state"] = "BATCH_STATE_EXPIRED"
	default:
		metadata["state"] = "BATCH_STATE_SUCCEEDED"
	}
	if j.output != "" {
		metadata["output"] = object{"responsesFile": "files/" + j.output}
	}
	return wire
}

func (s *Server) serveOpenAIBatch(c *call) {
	switch {
	case c.path == "/files":
		c.r.Body = io.NopCloser(bytes.NewReader(c.body))
		file, _, err := c.r.FormFile("file")
		if err != nil {
			c.write(badRequest(err.Error()).render(c.format))
			return
		}
		defer file.Close()
		data, _ := io.ReadAll(file) // It is in memory.
		c.write(response{body: object{"id": s.addFile(data), "object": "file"}})
	case strings.HasPrefix(c.path, "/files/"):
		s.serveFile(c, path.Base(strings.TrimSuffix(c.path, "/content")))
	case c.path == "/batches" && c.r.Method == http.MethodPost:
		var wire struct {
			InputFileID string `json:"input_file_id"`
			Metadata    json.RawMessage
		}
		_ = json.Unmarshal(c.body, &wire) // A bad body names no file, which createJob refuses.
		s.createJob(c, &job{label: string(wire.Metadata), input: wire.InputFileID}, "", s.openAIJob)
	case c.path == "/batches":
		c.write(response{body: object{"object": "list", "data": s.listJobs(s.openAIJob), "has_more": false}})
	case strings.HasPrefix(c.path, "/batches/"):
		s.pollJob(c, path.Base(c.path), s.openAIJob)
	default:
		c.write(notFound().render(c.format))
	}
}

func (s *Server) openAIJob(j job) object {
	wire := object{"id": j.id, "object": "batch", "status": "in_progress", "input_file_id": j.input}
	if j.label != "" {
		wire["metadata"] = json.RawMessage(j.label)
	}
	if !s.ended(j) {
		return wire
	}
	switch j.fault {
	case batchFailed:
		wire["status"] = "failed"
		wire["errors"] = object{"data": []object{{"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}}}
	case batchExpired:
		wire["status"] = "expired"
	default:
		wire["status"] = "completed"
	}
	if j.output != "" {
		wire["output_file_id"] = j.output
	}
	if j.error != "" {
		wire["error_file_id"] = j.error
	}
	return wire
}
