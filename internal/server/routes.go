package server

import (
	_ "embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
)

var (
	//go:embed openapi.yaml
	openAPI string
	//go:embed page.html
	pageTemplate string
)

// route answers with 200, or writes nothing and returns why not.
type route func(http.ResponseWriter, *http.Request) error

func (s *Server) routes() map[string]route {
	return map[string]route{
		"POST /v1/convert":  s.convert,
		"GET /healthz":      s.health,
		"GET /metrics":      s.metrics.serve,
		"GET /openapi.yaml": describe,
		"GET /{$}":          s.page(),
	}
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range s.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
			err := s.checkOrigin(r)
			if err == nil {
				err = serve(w, r)
			}
			if err == nil {
				s.metrics.requests.WithLabelValues(pathOf(pattern), strconv.Itoa(http.StatusOK)).Inc()
				return
			}
			refused := apiErrorOf(r.Context(), err)
			s.metrics.requests.WithLabelValues(pathOf(pattern), strconv.Itoa(refused.status)).Inc()
			s.logError(r, refused.status, err)
			s.writeError(w, r, refused)
		})
	}
	return mux
}

func pathOf(pattern string) string {
	_, path, _ := strings.Cut(pattern, " ")
	return strings.TrimSuffix(path, "{$}")
}

func (s *Server) logError(r *http.Request, status int, err error) {
	level := slog.LevelInfo
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	}
	s.opts.Log(level, fmt.Sprintf("%s: %d: %v", r.RemoteAddr, status, err), "client", r.RemoteAddr, "route", pathOf(r.Pattern), "code", status, "error", err.Error())
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = fmt.Fprint(w, openAPI)
	return nil
}

// pagePolicy allows inline code because the review page's frame inherits it. That
// page narrows it to its own hashes, and this one inserts a document's content only as text.
const pagePolicy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; " +
	"frame-src blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"

func (s *Server) page() route {
	page := template.Must(template.New("page").Parse(pageTemplate))
	return func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", pagePolicy)
		_ = page.Execute(w, struct{ NeedsToken bool }{s.opts.Token != ""}) // only the connection can fail
		return nil
	}
}
