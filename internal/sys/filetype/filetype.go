// Package filetype detects a file's format from its content. Start with [Sniff] for one that
// is to be opened, and [IsDocument] for one that was found in a folder.
package filetype

import (
	"bytes"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"vlmocr/internal/sys/problem"
)

const (
	// headBytes is how far into the file a PDF's header may be, after a mail header or the like.
	headBytes = 4096
	// tailBytes is how far from the end a PDF's end marker may be.
	tailBytes = 4096
)

// Type is a format, known by a signature at an offset.
type Type struct {
	name string
	// Extension has no dot, and is empty for a ZIP archive, whose parts tell.
	Extension string
	offset    int
	signature string
	// endMarker is near the end of a complete file, if the format has one.
	endMarker string
}

var pdfType = Type{"PDF", "pdf", 0, "%PDF-", "%%EOF"}

// HEIF is the container of HEIC and AVIF pictures.
var HEIF = Type{name: "HEIC", Extension: "heic"}

var fileTypes = []Type{
	pdfType,
	{"PNG", "png", 0, "\x89PNG\r\n", "IEND"},
	{"JPEG", "jpg", 0, "\xff\xd8\xff", "\xff\xd9"},
	{"WebP", "webp", 8, "WEBP", ""},
	{"TIFF", "tif", 0, "II*\x00", ""},
	{"TIFF", "tif", 0, "MM\x00*", ""},
	{"GIF", "gif", 0, "GIF8", ""},
	{"BMP", "bmp", 0, "BM", ""},
	{"JPEG 2000", "jp2", 4, "jP  ", ""},
	{"JPEG 2000", "jp2", 0, "\xff\x4f\xff\x51", ""},
	{"JBIG2", "jb2", 0, "\x97JB2", ""},
	{"Photoshop", "psd", 0, "8BPS", ""},
	{"Mobipocket", "mobi", 60, "BOOKMOBI", ""},
	ZIP, Compound, RTF,
}

// markupTypes are known by their root element, anywhere in the first bytes.
var markupTypes = []Type{
	{"SVG", "svg", 0, "<svg", ""},
	{"FictionBook", "fb2", 0, "<fictionbook", ""},
}

// documentExtensions are always converted, so a file that has one and is no document
// is reported instead of skipped.
var documentExtensions = []string{
	"pdf", "png", "jpg", "jpeg", "webp", "tif", "tiff", "gif", "bmp", "jp2", "jpx", "jb2", "pnm", "pbm", "pgm", "ppm",
	"heic", "heif", "avif", "epub", "xps", "oxps", "cbz", "mobi", "fb2",
	"docx", "docm", "pptx", "pptm", "ppsx", "xlsx", "xlsm", "xlsb", "odt", "odp", "ods", "doc", "ppt", "xls", "rtf", "msg", "csv", "tsv", "eml",
}

// HasDocumentExtension checks only the name.
func HasDocumentExtension(path string) bool {
	return slices.Contains(documentExtensions, extensionOf(path))
}

// IsDocument reports whether a file that was found in a folder is meant for
// conversion: by its extension or, failing that, by its content. Drawings and
// archives are converted only when they are named. Web pages, Markdown and plain text may
// be our own output, so they are left to [HasTextExtension] and the caller.
func IsDocument(path string) bool {
	if HasDocumentExtension(path) {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	kind, err := Sniff(f, path)
	// A text file may well mention a PDF's header, so it must come first here.
	return err == nil && kind != ZIP && kind != Compound && slices.Contains(fileTypes, kind) && kind.matches(readAt(f, 0, headBytes))
}

func (t Type) matches(head []byte) bool {
	if t.Extension == "bmp" && (len(head) < 10 || string(head[6:10]) != "\x00\x00\x00\x00") {
		return false // plain text can start with the same two letters
	}
	return len(head) > t.offset && bytes.HasPrefix(head[t.offset:], []byte(t.signature))
}

// Sniff detects a file's type from its first bytes. name decides among the formats
// that are text, which have no signature.
func Sniff(f *os.File, name string) (Type, error) {
	head := readAt(f, 0, headBytes)
	if t, known := textType(name); known && isText(head) && (len(head) > 0 || t == Text || t == Markdown) {
		return t, nil
	}
	if len(head) == 0 {
		return Type{}, problem.Damaged.Errorf("the file is empty; fetch or export it again")
	}
	for _, t := range fileTypes {
		if t.matches(head) {
			return t, nil
		}
	}
	if len(head) > 2 && head[0] == 'P' && head[1] >= '1' && head[1] <= '7' && head[2] == '\n' {
		return Type{name: "PNM", Extension: "pnm"}, nil
	}
	if len(head) > 12 && string(head[4:8]) == "ftyp" && slices.Contains([]string{"hei", "hev", "mif", "avi"}, string(head[8:11])) {
		return HEIF, nil
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head) // what cannot be decoded is no markup
	if markup := bytes.ToLower(bytes.TrimSpace(text)); bytes.HasPrefix(markup, []byte("<")) {
		// Many programs export a web page as DOC or XLS, which Word and Excel open.
		if extension := extensionOf(name); isHTML(markup) && HasDocumentExtension(name) && extension != "doc" && extension != "xls" {
			return Type{}, problem.Damaged.Errorf("this is a web page under a document's name, as a failed download leaves; fetch it again")
		} else if isHTML(markup) {
			return HTML, nil
		}
		for _, t := range markupTypes {
			if bytes.Contains(markup, []byte(t.signature)) {
				return t, nil
			}
		}
	}
	if bytes.Contains(head, []byte(pdfType.signature)) {
		return pdfType, nil
	}
	if isMail(head) {
		return Mail, nil
	}
	return Type{}, problem.Unsupported.Errorf("this is not a document; vlmocr reads PDF, pictures, Office files, HTML, EPUB and mail, and text named .txt, .md or .csv")
}

// TooLarge explains why a file of any type is refused for its size.
func TooLarge(limit int64) error {
	return problem.Limit.Errorf("the file has more than %d bytes; raise --file-size-limit", limit)
}

// CutShort reports whether the file lacks its format's end marker. Padding may follow the
// marker, as where a file was stored in blocks of a fixed size.
func (t Type) CutShort(f *os.File) bool {
	info, err := f.Stat()
	if err != nil {
		return false
	}
	end := info.Size()
	for t.endMarker != "" && end > 0 {
		start := max(0, end-tailBytes)
		content := len(bytes.TrimRight(readAt(f, start, int(end-start)), "\x00 \r\n"))
		if end = start + int64(content); content > 0 {
			break
		}
	}
	return !bytes.Contains(readAt(f, max(0, end-tailBytes), tailBytes), []byte(t.endMarker))
}

// Damaged explains why MuPDF could not open a file of this type.
func (t Type) Damaged(f *os.File) error {
	switch {
	case t.Extension == "":
		return problem.Unsupported.Errorf("this archive is damaged or holds no document; unpack it and convert the files in it")
	case t.CutShort(f):
		return problem.Damaged.Errorf("the %s file is cut short; fetch or export it again", t.name)
	}
	return problem.Damaged.Errorf("the %s file is damaged; fetch or export it again", t.name)
}

func readAt(r io.ReaderAt, offset int64, size int) []byte {
	buffer := make([]byte, size)
	n, _ := r.ReadAt(buffer, offset)
	return buffer[:n]
}
