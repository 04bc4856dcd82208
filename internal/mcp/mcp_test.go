package mcp

import (
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/problem"
	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/vlm"
)

type args = map[string]any

// client is a session with a server that has one root.
type client struct {
	*testing.T
	root    string
	session *sdk.ClientSession
	// disconnect closes the server's input, and waits for Serve to return.
	disconnect func()
}

func connect(t *testing.T, pipeline engine.Options) *client {
	c := &client{T: t, root: filepath.Join(t.TempDir(), "root")}
	c.check(os.Mkdir(c.root, 0o700))
	pipeline.Workers = 1
	s, err := New(Options{Pipeline: pipeline, Roots: []string{c.root}})
	c.check(err)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = s.Serve(context.Background(), serverIn, serverOut)
		serverOut.Close()
	}()
	c.disconnect = func() {
		clientOut.Close()
		<-served
	}
	t.Cleanup(func() {
		c.disconnect()
		c.check(s.Close())
	})
	c.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	c.check(err)
	return c
}

func withModel(t *testing.T, behaviour vlmtest.Options) (engine.Options, *vlmtest.Server) {
	model := vlmtest.New(behaviour)
	t.Cleanup(model.Close)
	return engine.Options{DPI: 40, Preprocess: "none", Model: engine.ModelOptions{
		Provider: "openai", BaseURL: model.BaseURL("openai"), LookupKey: func(string) string { return "key" },
		Price: &vlm.Price{Input: 1, Output: 4}, Retries: -1, CacheDir: t.TempDir(),
	}}, model
}

func (c *client) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *client) write(name string, data []byte) string {
	path := filepath.Join(c.root, name)
	c.check(os.WriteFile(path, data, 0o600))
	return path
}

func (c *client) call(tool string, arguments args, wantError bool, parts []string) string {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	c.check(err)
	got := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != wantError || len(problem.Flags(got)) > 0 {
		c.Errorf("%s %v: error %v: %s", tool, arguments, result.IsError, got)
	}
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "not: "); strings.Contains(got, absent) == negated {
			c.Errorf("%s %v: want %q in:\n%s", tool, arguments, part, got)
		}
	}
	return got
}

// ok calls a tool whose answer must have the parts, and lack those that begin with "not: ".
func (c *client) ok(tool string, arguments args, parts ...string) string {
	c.Helper()
	return c.call(tool, arguments, false, parts)
}

func (c *client) fails(tool string, arguments args, parts ...string) {
	c.Helper()
	c.call(tool, arguments, true, parts)
}

// report has two sections on its first page, a third on its second, and then a scan.
func report(bookmarks bool) []byte {
	pdf := pdftest.New()
	section := func(page *pdftest.Page, number int, y float64, title, text string) {
		page.Text(pdftest.Bold, 16, 72, y, title).Lines(72, y+30, append(pdftest.Sentences(int(y)+number, 4), text)...)
		if bookmarks {
			pdf.Bookmark(title, 1, number)
		}
	}
	first := pdf.Page()
	section(first, 1, 150, "Traffic", "Ferries called daily.")
	section(first, 1, 400, "Dues", "The harbour's dues rose.")
	section(pdf.Page(), 2, 200, "Repairs", "Dues paid for the harbour's wall.")
	pdf.ScanPage(40, "Only a picture.")
	return pdf.Bytes()
}

func scans(count int) []byte {
	pdf := pdftest.New()
	for i := range count {
		pdf.ScanPage(40, pdftest.Sentences(i, 1)...)
	}
	return pdf.Bytes()
}

func TestOutlineAndSections(t *testing.T) {
	c := connect(t, engine.Options{})
	for source, pdf := range map[string][]byte{"bookmarks": report(true), "headings": report(false)} {
		path := c.write(source+".pdf", pdf)
		c.ok("get_outline", args{"path": path}, "Pages: 3\n", "from its "+source, "#1 Traffic (page 1)\n#2 Dues (page 1)\n#3 Repairs (page 2)")
		c.ok("read_document", args{"path": path, "section": "traffic"}, "Ferries called", "not: Dues")
		c.ok("read_document", args{"path": path, "section": "#2"}, "# Dues", "dues rose", "not: Ferries called", "not: page 2")
		c.ok("read_document", args{"path": path, "section": "pair"}, "harbour's wall", "<!-- page 3 of 3, failed: ")
		c.fails("read_document", args{"path": path, "section": "s"}, "2 sections match", "#3 Repairs")
		c.fails("read_document", args{"path": path, "section": "Index"}, "there is no section")
	}
	c.ok("get_outline", args{"path": "headings.pdf"}, "These pages are failed, so their text may be missing here: 3 (")
}

func TestReadingInPartsLosesNothing(t *testing.T) {
	c, pdf := connect(t, engine.Options{}), pdftest.New()
	for i := range 4 {
		pdf.Page().Lines(72, 150, pdftest.Sentences(i, 1+12*i)...)
	}
	comments, cursors := regexp.MustCompile(`<!--.*?-->`), regexp.MustCompile(`cursor "(.*)" -->$`)
	for name, content := range map[string][]byte{"long.pdf": pdf.Bytes(), "long.txt": bytes.Repeat([]byte("港は静かだ。"), 300)} {
		path := c.write(name, content)
		words := func(text string) string { return strings.Join(strings.Fields(comments.ReplaceAllString(text, "")), "") }
		want := words(c.ok("read_document", args{"path": path}, "not: cursor"))
		for _, size := range []int{minChars, 1300} {
			got := ""
			for next := []string{"", ""}; next != nil; {
				part := c.ok("read_document", args{"path": path, "max_chars": size, "cursor": next[1]}, "<!-- page ")
				if utf8.RuneCountInString(part) > size || words(part) == "" {
					t.Fatalf("%s: a part for a size of %d is:\n%s", name, size, part)
				}
				got, next = got+words(part), cursors.FindStringSubmatch(part)
			}
			if got != want {
				t.Errorf("%s in parts of %d:\n%s\nwant:\n%s", name, size, got, want)
			}
		}
	}
	c.ok("read_document", args{"path": "long.pdf", "pages": "2", "cursor": "2.300.bad"}, pdftest.Sentences(1, 1)[0])
}

func TestCallChoosesCommentsAndMath(t *testing.T) {
	c := connect(t, engine.Options{})
	path := c.write("a.docx", docxtest.Sample())
	c.ok("read_document", args{"path": path, "section": docxtest.Heading}, docxtest.Text, `\frac{a}{b}`, "not: "+docxtest.Comment)
	c.ok("read_document", args{"path": path, "comments": true, "math": "plain"}, docxtest.Comment, "a/b", "not: frac")
}

func TestSearch(t *testing.T) {
	c := connect(t, engine.Options{})
	path := c.write("a.pdf", report(true))
	got := c.ok("search_document", args{"path": path, "query": "HARBOUR’S  dues"}, "all of the words: 1-2\n", `Page 1, under "Dues": `, "dues rose", "pages are failed")
	if strings.Index(got, "dues rose") > strings.Index(got, "Dues paid") {
		t.Errorf("the exact phrase is not first:\n%s", got)
	}
	c.ok("search_document", args{"path": path, "query": "repairs paid"}, "all of the words: 2\n")
	c.ok("search_document", args{"path": path, "query": "dues zebra", "pages": "1-2"}, "No page has", "not: failed")
}

func TestViewPage(t *testing.T) {
	c := connect(t, engine.Options{})
	path := c.write("a.pdf", report(false))
	result, err := c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "view_page", Arguments: args{"path": path, "page": 2}})
	c.check(err)
	size, _, err := image.DecodeConfig(bytes.NewReader(result.Content[0].(*sdk.ImageContent).Data))
	if err != nil || size.Width < 1000 || size.Height < size.Width {
		t.Errorf("the picture is %+v, %v", size, err)
	}
	c.fails("view_page", args{"path": path, "page": 4}, "the pages are 1 to 3")
	c.fails("view_page", args{"path": c.write("a.csv", []byte("a,b\n1,2\n")), "page": 1}, "no drawn pages")
}

func TestOnlyTheRootIsRead(t *testing.T) {
	c := connect(t, engine.Options{})
	inside, outside := c.write("inside.txt", []byte("Public.")), c.write("../root-private.txt", []byte("Private."))
	for name, target := range map[string]string{"in.txt": inside, "out.txt": outside, "relative.txt": "../root-private.txt", "up": ".."} {
		c.check(os.Symlink(target, filepath.Join(c.root, name)))
	}
	for _, path := range []string{outside, "../root-private.txt", "out.txt", "relative.txt", "up/root-private.txt", "../missing.txt"} {
		for tool, more := range map[string]args{"get_outline": {}, "read_document": {}, "search_document": {"query": "a"}, "view_page": {"page": 1}} {
			more["path"] = path
			c.fails(tool, more, "is not under the folders that may be read")
		}
	}
	c.fails("list_documents", args{"folder": "up"}, "is not under")
	c.ok("list_documents", args{}, "inside.txt (7 B)", "/in.txt", "not: out.txt", "not: private")
	c.ok("list_documents", args{"name": "SIDE"}, "inside.txt", "not: /in.txt")
	c.ok("read_document", args{"path": "in.txt"}, "Public.")
	c.write("inside.txt", []byte("Edited since."))
	c.ok("read_document", args{"path": "in.txt"}, "Edited since.")
}

func TestMistakesAreExplained(t *testing.T) {
	c := connect(t, engine.Options{})
	locked, err := os.ReadFile("../../cmd/vlmocr/testdata/locked.pdf")
	c.check(err)
	c.write("locked.pdf", locked)
	path := c.write("a.pdf", report(false))
	c.ok("read_document", args{"path": "locked.pdf", "password": "anchor"}, "<!-- page 1")
	for want, arguments := range map[string]args{
		"with its password":  {"path": "locked.pdf"},
		"password is wrong":  {"path": "locked.pdf", "password": "guess"},
		"cut short":          {"path": c.write("cut.pdf", report(false)[:40])},
		"is not a file":      {"path": "."},
		"the last page is 3": {"path": path, "pages": "9"},
		"not a page":         {"path": path, "pages": "x"},
		"at least 500":       {"path": path, "max_chars": 10},
		"copy it exactly":    {"path": path, "cursor": "next"},
		"pages or a section": {"path": path, "pages": "1", "section": "Dues"},
		"cursor is past":     {"path": path, "pages": "1", "cursor": "2.0.0"},
	} {
		c.fails("read_document", arguments, want)
	}
}

func TestOnlyWhatIsReadIsPaidForAndOnlyOnce(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply {
		return vlmtest.Reply{Text: strings.Join(pdftest.Sentences(5, 12), " ")}
	}})
	var sent []int
	for range 2 { // the second server shares only the cache
		c := connect(t, opts)
		path := c.write("scans.pdf", scans(3))
		c.ok("read_document", args{"path": path, "max_chars": minChars}, "cursor")
		sent = append(sent, len(model.Tally().Requests))
		c.ok("search_document", args{"path": path, "query": "zebra"}, "3 were searched")
		sent = append(sent, len(model.Tally().Requests))
	}
	if !slices.Equal(sent, []int{1, 3, 3, 3}) {
		t.Errorf("the model's requests added up to %v", sent)
	}
}

func TestCostCapCoversAllCalls(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply {
		return vlmtest.Reply{Text: vlmtest.DefaultText, OutputTokens: 4000}
	}})
	opts.Model.MaxCost = 0.1
	c := connect(t, opts)
	path := c.write("scans.pdf", scans(9))
	for page := 1; page < 9; page++ {
		_, err := c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_document", Arguments: args{"path": path, "pages": fmt.Sprint(page)}})
		c.check(err)
	}
	c.fails("read_document", args{"path": path, "pages": "9"}, "cost cap", "operator")
	if spent := model.Tally().Cost(1, 4); spent == 0 || spent > opts.Model.MaxCost {
		t.Errorf("%v USD were spent", spent)
	}
}

func TestDisconnectingEndsAConversion(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{Delay: time.Hour})
	c := connect(t, opts)
	path := c.write("scan.pdf", scans(1))
	go func() {
		_, _ = c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_document", Arguments: args{"path": path}})
	}()
	for len(model.Tally().Requests) == 0 {
		time.Sleep(2 * time.Millisecond)
	}
	c.disconnect() // it would wait for the model, if the call went on
}
