// Package mcp lets an agent read documents over the Model Context Protocol.
//
// Start with [New] and [Server.Serve]. Each tool has its own file. roots.go confines
// them to some folders, and documents.go converts pages on demand and keeps them.
package mcp

import (
	"context"
	"errors"
	"io"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/guard"
	"vlmocr/internal/sys/problem"
	"vlmocr/output"
)

// Options configure a [Server].
type Options struct {
	// Pipeline is shared by all calls. Its pages, formats and images are ignored.
	Pipeline engine.Options
	// Roots are the folders that may be read.
	Roots   []string
	Version string
}

// Server answers one client.
type Server struct {
	engine    *engine.Engine
	output    output.Options
	roots     roots
	documents documentCache
	protocol  *sdk.Server
}

// New opens the roots and builds the pipeline. Its errors are mistakes in the options.
func New(opts Options) (*Server, error) {
	o := opts.Pipeline
	if o.Model.DryRun || o.Model.Batch {
		return nil, errors.New("mcp must return each result right away; leave out --dry-run and --batch")
	}
	roots, err := openRoots(opts.Roots)
	if err != nil {
		return nil, err
	}
	o.Pages, o.MaxPages, o.Reword, o.Model.StopFor = engine.PageSet{}, 0, problem.ForClient, engine.ProviderPause
	o.Output.Formats, o.Output.Images, o.Output.PageMarkers = []output.Format{output.Markdown}, output.ImagesNone, false
	s := &Server{roots: roots, output: o.Output}
	if s.engine, err = engine.New(o); err != nil {
		roots.close()
		return nil, err
	}
	s.protocol = sdk.NewServer(&sdk.Implementation{Name: "vlmocr", Version: opts.Version}, &sdk.ServerOptions{
		Instructions: "These tools read PDFs, scans, images and Office files under " + strings.Join(roots.paths(), ", ") + ". " +
			"For a long document, get its outline or search it, and then read only the sections or pages that you need. " +
			"A page that is marked degraded or failed is incomplete or unreliable: say so, or look at it with view_page.",
	})
	addTool(s, "list_documents", "List the documents that can be read, with their sizes.", s.list)
	addTool(s, "get_outline", "Get a document's page count, title and numbered sections, each with its page. "+
		"A file without bookmarks is converted in full to find its headings, which is slow for a long scan.", s.outline)
	addTool(s, "read_document", "Read a document, some of its pages or one section as Markdown. "+
		"An answer that is cut at max_chars ends with a cursor, with which to read on.", s.read)
	addTool(s, "search_document", "Find the pages that have all of some words, with an excerpt of each. "+
		"Case is ignored, and pages with the exact phrase come first.", s.search)
	addTool(s, "view_page", "See one page of a PDF or an image as a picture, for a figure or to check the text.", s.view)
	return s, nil
}

// addTool registers a read-only tool. Its errors go to the agent as results.
func addTool[In any](s *Server, name, description string, run func(context.Context, In, progressFunc) (sdk.Content, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}}
	sdk.AddTool(s.protocol, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		var content sdk.Content
		err := guard.Do(func() (err error) {
			content, err = run(ctx, in, progressOf(ctx, request))
			return err
		})
		if err != nil {
			return nil, nil, errors.New(problem.ForClient(err.Error()))
		}
		return &sdk.CallToolResult{Content: []sdk.Content{content}}, nil, nil
	})
}

// progressFunc is told of each finished page. It may be nil.
type progressFunc func(engine.Progress)

// progressOf notifies a client that asked for progress, which also keeps many from timing out.
func progressOf(ctx context.Context, request *sdk.CallToolRequest) progressFunc {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	// A call may convert several times, and its progress must only rise.
	earlier, done := 0, 0
	return func(p engine.Progress) {
		if p.PagesDone == 0 {
			earlier = done
			return
		}
		done = earlier + p.PagesDone
		_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(done), Total: float64(earlier + p.PagesKnown)})
	}
}

func text(content string) sdk.Content { return &sdk.TextContent{Text: content} }

// Serve answers until the input ends or ctx is done. Either cancels the calls in progress.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// The SDK waits for the calls in progress, and closing the engine ends them.
	defer context.AfterFunc(ctx, func() { _ = s.engine.Close() })()
	err := s.protocol.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopWriteCloser{out}})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

// Usage is the model usage of all calls so far.
func (s *Server) Usage() engine.Usage { return s.engine.Usage() }

// Close closes the pipeline and the roots.
func (s *Server) Close() error {
	s.roots.close()
	return s.engine.Close()
}
