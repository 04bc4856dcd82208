package resume

import (
	"context"
	"os"
	"strings"
	"testing"
)

func openState(t *testing.T, folder string) *State {
	t.Helper()
	stores := &Stores{ReadOnly: true}
	state, err := stores.Open(context.Background(), folder, "../report")
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// TestVersion1 reads files as the first release wrote them.
func TestVersion1(t *testing.T) {
	state := openState(t, t.TempDir())
	write(t, state.prefix+".done", `{"version":1,"content":{"input":{"sha256":"ab","stamp":[1,2,3]},"recipe":"r","model":"m",`+
		`"doubtful":true,"lacked_ocr":true,"files":{"report.md":9},"summary":{"status":"ok"}}}`)
	r, err := state.Record()
	if err != nil || r.Input != (Input{"ab", [3]int64{1, 2, 3}}) || r.Recipe+r.Model != "rm" || !r.Doubtful || !r.LackedOCR || r.Files["report.md"] != 9 {
		t.Errorf("got %+v, %v", r, err)
	}
	if err := os.Mkdir(state.pages(), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, state.pages()+"/4", `{"version":1,"content":{"key":"k","route":"ocr: scan","page":{"number":4,"status":"ok","blocks":[{"text":"tide"}]}}}`)
	if c, err := state.Checkpoint(4, "k"); err != nil || c.Route != "ocr: scan" || c.Page.Blocks[0].Text.String() != "tide" {
		t.Errorf("got %+v, %v", c, err)
	}
	if c, _ := state.Checkpoint(4, "another key"); c != nil {
		t.Error("a checkpoint of other work is used")
	}
}

func TestDamagedAndNewerRecords(t *testing.T) {
	state := openState(t, t.TempDir())
	for _, damaged := range []string{"", `{"version":1,"content":{"inp`, `{"version":1}`, `{"version":1,"content":[]}`} {
		write(t, state.prefix+".done", damaged)
		if r, err := state.Record(); r != nil || err != nil {
			t.Errorf("%q gives %+v, %v", damaged, r, err)
		}
	}
	write(t, state.prefix+".done", `{"version":2,"content":[]}`)
	if _, err := state.Record(); err == nil || !strings.Contains(err.Error(), "newer vlmocr") {
		t.Errorf("got %v", err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
