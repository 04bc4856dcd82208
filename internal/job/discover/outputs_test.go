package discover

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/internal/job/resume"
	"vlmocr/output"
)

func makeFiles(t *testing.T, paths string) {
	for path := range strings.FieldsSeq(paths) {
		content := "text"
		if strings.Contains(path, "review") {
			content = `<!doctype html><meta name="generator" content="vlmocr">`
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// record notes an output in a state folder, as a run does.
func record(t *testing.T, folder, name, file string) {
	var stores resume.Stores
	defer stores.Close()
	state, err := stores.Open(context.Background(), folder, name)
	if err == nil {
		err = state.Finish(resume.Record{Files: map[string]int64{file: 1}})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func expectNames(t *testing.T, found Found, want string) {
	t.Helper()
	var names []string
	for f := range found.Files() {
		if !f.Skipped {
			names = append(names, f.Path+"="+f.Name)
		}
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("found %s\nwant  %s", got, want)
	}
}

func TestFolderYieldsEveryFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	makeFiles(t, "a.docx a.pdf b.html c.md d.txt e.csv f.eml g.doc h.json i.log j.chunks.jsonl review.html ~$a.docx")
	expectNames(t, Find([]string{"."}, "out"), "a.docx=a.docx a.pdf=a.pdf b.html=b c.md=c d.txt=d e.csv=e f.eml=f g.doc=g")
}

func TestOwnOutputsAreSkipped(t *testing.T) {
	t.Chdir(t.TempDir())
	makeFiles(t, "a.pdf a.md b.md old/sub/c.md old/sub/c.txt old/mine.md job/d.md job/"+FleetFolder+"/spec")
	record(t, ".cache", "../a", "a.md")
	record(t, "old/"+StateFolder, "../sub/c", "c.md")
	found := Find([]string{"."}, "out")
	found.StateDir = ".cache"
	expectNames(t, found, "a.pdf=a b.md=b old/mine.md=old/mine")
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	makeFiles(t, "in/a.md in/a.md.md in/b.pdf in/b.md in/c.txt in/page.html")
	inPlace := Find([]string{"in"}, "in")
	expectNames(t, inPlace, "in/a.md=a.md-2 in/a.md.md=a.md.md in/b.md=b.md in/b.pdf=b.pdf in/c.txt=c in/page.html=page")
	inPlace.Formats = []output.Format{output.Text, output.HTML}
	expectNames(t, inPlace, "in/a.md=a in/a.md.md=a.md in/b.md=b.md in/b.pdf=b.pdf in/c.txt=c.txt in/page.html=page.html")
	expectNames(t, Find([]string{"in/b.md", "in/c.txt"}, "in"), "in/b.md=b.md in/c.txt=c")

	// The output folder is above the input, so a subfolder's outputs land among the inputs.
	makeFiles(t, "up/d.md up/up/d.pdf")
	expectNames(t, Find([]string{"up"}, "."), "up/d.md=d up/up/d.pdf=up/d.pdf")
}
