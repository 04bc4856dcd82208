package server

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// parseQuery makes a job of all that a request may choose. Anything else is refused,
// so that no client believes that it has set an option.
func (s *Server) parseQuery(raw string) (engine.Job, error) {
	job := engine.Job{Output: new(s.opts.Pipeline.Output)}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return job, errorf(http.StatusBadRequest, "the query is malformed: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch list := strings.Join(query[name], ","); name {
		case "format":
			if job.Output.Formats, err = parseFormats(list); err != nil {
				return job, err
			}
		case "pages":
			if job.Pages, err = engine.ParsePages(list); err != nil {
				return job, errorf(http.StatusBadRequest, "pages: %v", err)
			}
		default:
			return job, errorf(http.StatusBadRequest, "there is no parameter %.40q; use format and pages", name)
		}
	}
	return job, nil
}

func parseFormats(list string) (formats []output.Format, err error) {
	for name := range strings.SplitSeq(list, ",") {
		switch format := output.Format(name); {
		case !slices.Contains(output.Formats(), format):
			return nil, errorf(http.StatusBadRequest, "there is no format %.40q; use markdown, text, json, chunks or html", name)
		case !slices.Contains(formats, format):
			formats = append(formats, format)
		}
	}
	return formats, nil
}
