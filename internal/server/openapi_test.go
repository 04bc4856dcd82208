package server

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"vlmocr/output"
)

var loadSpec = sync.OnceValues(func() (*openapi3.T, error) {
	for _, mediaType := range []string{"text/markdown", "text/html", "application/jsonl"} {
		openapi3filter.RegisterBodyDecoder(mediaType, openapi3filter.FileBodyDecoder)
	}
	description, err := openapi3.NewLoader().LoadFromData([]byte(openAPI))
	if err != nil {
		return nil, err
	}
	return description, description.Validate(context.Background())
})

var jobID = regexp.MustCompile(`/jobs/[^/]+`)

// validateResponse checks a response's status, headers, type and body against the description.
func validateResponse(req *http.Request, got reply) error {
	description, err := loadSpec()
	if err != nil {
		return err
	}
	path := jobID.ReplaceAllString(req.URL.Path, "/jobs/{id}")
	item := description.Paths.Value(path)
	if item == nil || item.GetOperation(req.Method) == nil {
		return fmt.Errorf("openapi.yaml lacks %s %s", req.Method, req.URL.Path)
	}
	route := &routers.Route{Spec: description, Path: path, PathItem: item, Method: req.Method, Operation: item.GetOperation(req.Method)}
	// The validator would parse a JSON part, and then reject it for not being a string.
	isForm := strings.HasPrefix(got.header.Get("Content-Type"), "multipart/form-data")
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, Route: route},
		Status:                 got.status, Header: got.header, Body: io.NopCloser(strings.NewReader(got.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true, ExcludeResponseBody: isForm},
	})
}

func TestDescriptionHasEachRouteAndNoOther(t *testing.T) {
	r := start(t, Options{})
	description, err := loadSpec()
	r.check(err)
	var described, served []string
	for path, item := range description.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
			if method == http.MethodGet && !strings.Contains(path, "{id}") {
				r.get(path).is(http.StatusOK)
			}
		}
	}
	for pattern := range r.server.routes() {
		served = append(served, strings.TrimSuffix(pattern, "{$}"))
	}
	slices.Sort(described)
	if slices.Sort(served); !slices.Equal(described, served) {
		t.Errorf("described: %q\nserved: %q", described, served)
	}
	r.get("/openapi.yaml").is(http.StatusOK, openAPI)
}

func TestDescriptionHasEachFormatAndError(t *testing.T) {
	description, err := loadSpec()
	if err != nil {
		t.Fatal(err)
	}
	convert := description.Paths.Value("/v1/convert").Post
	formats := convert.Parameters.GetByInAndName("query", "format").Schema.Value.Items.Value.Enum
	if fmt.Sprint(formats) != fmt.Sprint(output.AllFormats()) {
		t.Errorf("the formats are %v, want %v", formats, output.AllFormats())
	}
	parts := convert.Responses.Status(http.StatusOK).Value.Content["multipart/form-data"].Schema.Value.Properties
	if got, want := slices.Sorted(maps.Keys(parts)), slices.Sorted(slices.Values(output.AllFormats())); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("a form's parts are %v, want %v", got, want)
	}
	for status := range convert.Responses.Map() {
		if code, _ := strconv.Atoi(status); code != http.StatusOK && errorTests[code] == nil {
			t.Errorf("%s is described, and no test causes it", status)
		}
	}
}
