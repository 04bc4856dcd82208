package binding

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// usedFields lists what the binding reads or writes. MuPDF allocates the structs
// that are not whole, so only their leading fields need to match.
var usedFields = []struct {
	name   string
	whole  bool
	fields string
}{
	{"fz_cookie", true, "abort"},
	{"fz_point", true, "x y"},
	{"fz_rect", true, "x0 y0 x1 y1"},
	{"fz_irect", true, "x0 y0 x1 y1"},
	{"fz_quad", true, "ul ur ll lr"},
	{"fz_matrix", true, "a b c d e f"},
	{"fz_location", true, "chapter page"},
	{"fz_color_params", true, "ri"},
	{"fz_text_item", true, "x y adv gid ucs cid"},
	{"fz_text_span", true, "font trm len items next"},
	{"fz_path_walker", true, "moveto lineto curveto closepath"},
	{"fz_device", true, `fill_path stroke_path clip_path fill_text stroke_text clip_text ignore_text fill_shade fill_image
		fill_image_mask clip_image_mask pop_clip begin_mask end_mask begin_group end_group begin_tile end_tile
		begin_structure end_structure begin_metatext end_metatext container_len`},
	{"fz_compressed_buffer", true, "params.type params.u.jpeg.color_transform buffer"},
	{"fz_stream", false, "rp wp"},
	{"fz_text", false, "head"},
	{"fz_stroke_state", false, "linewidth"},
	{"fz_image", false, "w h mask colorspace"},
	{"fz_link", false, "next rect uri"},
	{"fz_outline", false, "title page next down"},
}

// probe is a C program that prints the layouts, whichever header it is given.
func probe(preamble string) string {
	var c strings.Builder
	c.WriteString("#include <stdio.h>\n#include <string.h>\n" + preamble + "\nint main(void) {\nputs(FZ_VERSION);\n")
	show := func(expression string) {
		fmt.Fprintf(&c, "printf(\"%%s %%d\\n\", %q, (int)(%s));\n", expression, expression)
	}
	for _, s := range usedFields {
		if s.whole {
			show("sizeof(" + s.name + ")")
		}
		for field := range strings.FieldsSeq(s.fields) {
			show("offsetof(" + s.name + ", " + field + ")")
			show("sizeof(((" + s.name + " *)0)->" + field + ")")
		}
	}
	for _, constant := range []string{"FZ_METATEXT_ACTUALTEXT", "FZ_STRUCTURE_P", "FZ_STRUCTURE_H1", "FZ_STRUCTURE_H6", "FZ_IMAGE_JPEG", "FZ_DEFLATE_DEFAULT", "FZ_PERMISSION_EDIT"} {
		show(constant)
	}
	// A bit field has no offset, so set it and look where it went.
	for _, bit := range [][2]string{
		{"fz_text_span", "wmode"}, {"fz_font_flags_t", "is_mono"}, {"fz_font_flags_t", "is_bold"},
		{"fz_font_flags_t", "is_italic"}, {"fz_font_flags_t", "ft_substitute"}, {"fz_image", "use_colorkey"}, {"fz_image", "use_decode"},
	} {
		fmt.Fprintf(&c, "{ %s s; memset(&s, 0, sizeof s); s.%s = 1; for (size_t i = 0; i < sizeof s; i++) if (((char *)&s)[i]) printf(\"%s %%zu %%d\\n\", i, ((char *)&s)[i]); }\n", bit[0], bit[1], bit[1])
	}
	return c.String() + "}\n"
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestDeclarationsMatchHeaders(t *testing.T) {
	cc := strings.Fields(run(t, "go", "env", "CC"))
	headers := filepath.Join(run(t, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/gen2brain/go-fitz"), "include")
	layouts := func(preamble string) []string {
		program := filepath.Join(t.TempDir(), "probe")
		if err := os.WriteFile(program+".c", []byte(probe(preamble)), 0o600); err != nil {
			t.Fatal(err)
		}
		run(t, cc[0], append(cc[1:], "-I.", "-I"+headers, "-o", program, program+".c")...)
		return strings.Split(run(t, program), "\n")
	}
	ours, err := os.ReadFile("fitz.h")
	if err != nil {
		t.Fatal(err)
	}
	// After the real headers, a prototype of ours that differs is a compile error.
	prototypes := regexp.MustCompile(`(?s)// BEGIN PROTOTYPES.*// END PROTOTYPES`).Find(ours)
	if prototypes == nil {
		t.Fatal("fitz.h doesn't mark its prototypes")
	}
	got, want := layouts(`#include "fitz.h"`), layouts("#include <mupdf/fitz.h>\n"+string(prototypes))
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("ours has %q, MuPDF %q", got[i], want[i])
		}
	}
}
