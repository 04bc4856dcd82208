// Package mistral holds the request and the response of Mistral's OCR API.
// Start with [ReadRequest] and [NewResponse].
package mistral

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Request is the body of POST /v1/ocr, without the document's content. Other keys
// are ignored, as clients send those of whichever version they were made for.
type Request struct {
	Document struct {
		Name string `json:"document_name"`
	} `json:"document"`
	// MediaType is that of the data URL.
	MediaType string `json:"-"`

	Pages         PageList `json:"pages"`
	IncludeImages bool     `json:"include_image_base64"`
	ImageLimit    *int     `json:"image_limit"`
	ImageMinSize  int      `json:"image_min_size"`
	TableFormat   string   `json:"table_format"`
	ExtractHeader bool     `json:"extract_header"`
	ExtractFooter bool     `json:"extract_footer"`
	IncludeBlocks bool     `json:"include_blocks"`

	// These ask for results that vlmocr can't give, and are rejected.
	BoxAnnotation      any `json:"bbox_annotation_format"`
	DocumentAnnotation any `json:"document_annotation_format"`
	ConfidenceScores   any `json:"confidence_scores_granularity"`
}

// RequestError is a mistake in a request, in words for its client.
type RequestError string

func (e RequestError) Error() string { return string(e) }

const errNoDataURL RequestError = "the server fetches nothing and stores no files; send the document in document_url or image_url, " +
	"as a data URL such as data:application/pdf;base64,JVBERi0..."

// ReadRequest reads a body to its end, and passes the decoded document to save as it arrives.
func ReadRequest(body io.Reader, save func(io.Reader) error) (Request, error) {
	rest, mediaType, found, err := extractDataURL(body, save)
	if err != nil {
		return Request{}, err
	}
	request := Request{MediaType: mediaType}
	err = json.Unmarshal(rest, &request)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" {
		return request, RequestError(fmt.Sprintf("%s can't be a JSON %.20s; see /openapi.yaml", wrongType.Field, wrongType.Value))
	}
	switch {
	case errors.Is(err, errPages):
		return request, errPages
	case err != nil:
		return request, RequestError("the body is not a JSON object, or is cut short; see /openapi.yaml")
	case !found:
		return request, errNoDataURL
	case request.BoxAnnotation != nil || request.DocumentAnnotation != nil:
		return request, RequestError("annotations are not supported; leave out bbox_annotation_format and document_annotation_format")
	case request.ConfidenceScores != nil:
		return request, RequestError("confidence scores are not supported; leave out confidence_scores_granularity, and read each page's status")
	case request.TableFormat != "" && request.TableFormat != formatMarkdown && request.TableFormat != formatHTML:
		return request, RequestError("table_format must be markdown or html")
	}
	return request, nil
}

// PageList is a selection in vlmocr's syntax, which counts from 1. It is empty for all pages.
type PageList string

const errPages RequestError = `pages count from 0; give a list such as [0, 2], or a string such as "0,2-4"`

// UnmarshalJSON reads the API's two forms, which count from 0.
func (p *PageList) UnmarshalJSON(data []byte) error {
	list := string(bytes.Trim(data, `[]" `+"\t\r\n"))
	if list == "" || list == "null" {
		return nil
	}
	ranges := strings.Split(list, ",")
	for i, each := range ranges {
		from, to, isRange := strings.Cut(each, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || last < first || last >= math.MaxInt32 {
			return errPages
		}
		ranges[i] = fmt.Sprintf("%d-%d", first+1, last+1)
	}
	*p = PageList(strings.Join(ranges, ","))
	return nil
}
