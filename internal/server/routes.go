package server

import (
	_ "embed"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
)

//go:embed openapi.yaml
var openAPI string

// handler sends a successful response, or writes nothing and returns an error.
type handler func(http.ResponseWriter, *http.Request) error

type route struct {
	handle handler
	// success is the status that handle sends.
	success int
	// public routes need no token.
	public bool
}

func (s *Server) routes() map[string]route {
	return map[string]route{
		"POST /v1/convert":         {handle: s.convert(s.nativeProtocol()), success: http.StatusOK},
		"POST /v1/ocr":             {handle: s.convert(s.mistralProtocol()), success: http.StatusOK},
		"PUT /process":             {handle: s.convert(s.openWebUIProtocol()), success: http.StatusOK},
		"POST /v1/jobs":            {handle: s.submitJob, success: http.StatusAccepted},
		"GET /v1/jobs/{id}":        {handle: s.getJob, success: http.StatusOK},
		"GET /v1/jobs/{id}/result": {handle: s.getJobResult, success: http.StatusOK},
		"DELETE /v1/jobs/{id}":     {handle: s.deleteJob, success: http.StatusNoContent},
		"GET /healthz":             {handle: s.health, success: http.StatusOK, public: true},
		"GET /metrics":             {handle: s.metrics.serve, success: http.StatusOK, public: true},
		"GET /openapi.yaml":        {handle: serveOpenAPI, success: http.StatusOK, public: true},
		"GET /{$}":                 {handle: s.webPage(), success: http.StatusOK, public: true},
	}
}

func (s *Server) mux() http.Handler {
	mux := http.NewServeMux()
	for pattern, route := range s.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
			err := s.checkOrigin(r)
			if err == nil && !route.public {
				err = s.checkToken(r)
			}
			if err == nil {
				err = route.handle(w, r)
			}
			// The pattern stands for the path in logs and metrics, as a job's id is a secret.
			path := pathOf(pattern)
			if err == nil {
				s.metrics.requests.WithLabelValues(path, strconv.Itoa(route.success)).Inc()
				return
			}
			public := apiErrorOf(r.Context(), err)
			s.metrics.requests.WithLabelValues(path, strconv.Itoa(public.status)).Inc()
			s.logError(r.RemoteAddr, path, public.status, err)
			s.sendError(w, r, public)
		})
	}
	return mux
}

func pathOf(pattern string) string {
	_, path, _ := strings.Cut(pattern, " ")
	return strings.TrimSuffix(path, "{$}")
}

func (s *Server) logError(client, path string, status int, err error) {
	level := slog.LevelInfo
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	}
	s.opts.Log(level, fmt.Sprintf("%s: %d: %v", client, status, err), "client", client, "route", path, "code", status, "error", err.Error())
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = fmt.Fprint(w, openAPI)
	return nil
}
