package server

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// contentParameters are the query parameters that every protocol takes.
var contentParameters = []string{"comments", "math"}

// parseQuery builds a job from the server's defaults and the request's options. It rejects
// any other parameter, so that no client believes that it has set an option.
func (s *Server) parseQuery(raw string, allowed []string) (engine.Job, error) {
	job := engine.Job{Output: new(s.opts.Pipeline.Output)}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return job, errorf(http.StatusBadRequest, "the query is malformed: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if name == passwordField {
			return job, errorf(http.StatusBadRequest, "a password in a URL ends up in logs; send it as the header %s", passwordHeader)
		}
		if !slices.Contains(allowed, name) {
			return job, errorf(http.StatusBadRequest, "there is no parameter %.40q; use %s", name, strings.Join(allowed, ", "))
		}
		if err := setOption(&job, name, strings.Join(query[name], ",")); err != nil {
			return job, errorf(http.StatusBadRequest, "%s: %v", name, err)
		}
	}
	return job, nil
}

func setOption(job *engine.Job, name, value string) (err error) {
	switch name {
	case "format":
		job.Output.Formats, err = parseFormats(value)
	case "pages":
		job.Pages, err = engine.ParsePages(value)
	case "comments":
		if job.Output.Comments, err = strconv.ParseBool(value); err != nil {
			err = errors.New("use true or false")
		}
	case "math":
		if job.Output.PlainMath = value == "plain"; value != "plain" && value != "latex" {
			err = errors.New("use latex or plain")
		}
	}
	return err
}

func parseFormats(list string) (formats []output.Format, err error) {
	for name := range strings.SplitSeq(list, ",") {
		switch format := output.Format(name); {
		case !slices.Contains(output.AllFormats(), format):
			return nil, errorf(http.StatusBadRequest, "there is no format %.40q; use markdown, text, json, chunks, html, pdf, xlsx or csv", name)
		case !slices.Contains(formats, format):
			formats = append(formats, format)
		}
	}
	return formats, nil
}
