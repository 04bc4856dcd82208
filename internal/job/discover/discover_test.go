package discover

import (
	"slices"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for paths, want := range map[string]string{
		"a/report.pdf b/notes.png":               "report notes",
		"a/report.pdf a/report.png":              "report.pdf report.png",
		"a/report.pdf b/report.pdf a/report.png": "a/report.pdf b/report.pdf report.png",
		"x/a/report.pdf y/a/report.pdf":          "x/a/report y/a/report",
		"a/Report.pdf a/report.pdf":              "Report.pdf report.pdf",
		"a.pdf a.png a.pdf.png":                  "a.pdf a.png a.pdf.png",
		"a.pdf ./a.pdf - .pdf":                   "a stdin .pdf",
	} {
		var got []string
		for _, f := range assignNames(strings.Fields(paths), 0, map[string]bool{}, func(string) bool { return false }) {
			got = append(got, f.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s are named %q, want %s", paths, got, want)
		}
	}
}

func TestReadListEncodingsAndSeparators(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, c := range "a.pdf\r\nmy file.pdf\r\n" {
		utf16 += string(c) + "\x00"
	}
	for _, list := range []string{
		"a.pdf\nmy file.pdf", "\ufeffa.pdf\r\nmy file.pdf\r\n", "\n  a.pdf \n\n\"my file.pdf\"\n", "a.pdf\x00my file.pdf\x00", utf16,
	} {
		if got, err := ReadList(strings.NewReader(list)); err != nil || !slices.Equal(got, []string{"a.pdf", "my file.pdf"}) {
			t.Errorf("%q gives %q, %v", list, got, err)
		}
	}
}
