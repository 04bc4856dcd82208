package office_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"vlmocr/document"
	"vlmocr/input/internal/office"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/problem"
)

// bomb declares a part of that size, which is all that the check looks at.
func bomb(size uint64) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", Method: zip.Deflate, UncompressedSize64: size})
	_ = w.Close()
	return out.Bytes()
}

// outlookFile is a compound file with a stream that is named as a message's subject is.
func outlookFile() []byte {
	utf16 := func(s string) []byte { return []byte(strings.Join(strings.Split(s, ""), "\x00")) }
	compound, _ := excelize.Encrypt([]byte("x"), &excelize.Options{Password: "tide"})
	return bytes.Replace(compound, utf16("EncryptedPackage"), utf16("__substg1.0_0037"), 1)
}

func TestRefusals(t *testing.T) {
	t.Setenv("PATH", "")
	whole := wordFile(para("Text"))
	for name, c := range map[string]struct {
		data  []byte
		kind  error
		cause string
	}{
		"cut.docx":      {whole[:len(whole)/2], problem.Damaged, "cut short"},
		"tags.docx":     {wordFile("<w:p>"), problem.Damaged, "XML"},
		"checksum.docx": {bytes.Replace(whole, []byte(">Text<"), []byte(">Test<"), 1), problem.Damaged, "damaged"},
		"download.docx": {[]byte("<html>404</html>"), problem.Damaged, "web page"},
		"empty.csv":     {nil, problem.Damaged, "empty"},
		"cut.doc":       {[]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1..."), problem.Damaged, "cut short"},
		"bomb.docx":     {bomb(500 << 20), problem.Limit, "unpacks to"},
		"deep.docx":     {wordFile(strings.Repeat("<w:sdt>", 600)), problem.Limit, "nested"},
		"deep.html":     {[]byte(strings.Repeat("<div>", 600)), problem.Limit, "nested"},
		"deep.md":       {[]byte(strings.Repeat(">", 600)), problem.Limit, "nested"},
		"wide.csv":      {[]byte(strings.Repeat("a,", 20000)), problem.Limit, "columns"},
		"parts.eml":     {[]byte("Content-Type: multipart/mixed; boundary=m\n\n" + strings.Repeat("--m\n\na\n", 3000)), problem.Limit, "parts"},
		"repeats.ods": {openDocument("spreadsheet", `<table><table-row number-rows-repeated="1000000"><table-cell value="1" number-columns-repeated="1000"/></table-row></table>`),
			problem.Limit, "cells"},
		"locked.odt":  {openDocument("text", "", parts{"META-INF/manifest.xml": "<m><e><manifest:encryption-data/></e></m>"}), problem.Locked, "locked"},
		"locked.epub": {bookFile("", encryption("http://www.w3.org/2001/04/xmlenc#aes128-cbc")), problem.Locked, "DRM"},
		"locked.eml":  {[]byte("Content-Type: application/pkcs7-mime\n\nx"), problem.Locked, "S/MIME"},
		"old.rtf":     {[]byte(`{\rtf1 Text}`), problem.Unsupported, "RTF files are read through LibreOffice"},
		"outlook.msg": {outlookFile(), problem.Unsupported, "save the message as EML"},
		"binary.xlsb": {zipped(parts{"_rels/.rels": rels("1 officeDocument xl/workbook.bin")}), problem.Unsupported, "XLSB"},
		"binary.txt":  {[]byte("\x7fELF\x00\x00"), problem.Unsupported, "not a document"},
		"comic.cbz":   {zipped(parts{"1.png": picture(8, 8)}), office.ErrOtherFormat, ""},
	} {
		if _, err := tryRead(t, name, c.data); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s gives %v, want %q", name, err, c.cause)
		}
	}
}

func TestEntitiesAreNotExpanded(t *testing.T) {
	const declaring = `<!DOCTYPE d [<!ENTITY e "expanded">]><w:document><w:body><w:p><w:r><w:t>&e;</w:t></w:r></w:p></w:body></w:document>`
	expect(t, read(t, "", wordFile("", parts{"word/document.xml": declaring})), "paragraph: &e;")
}

func TestReadingCanBeCancelled(t *testing.T) {
	for kind, data := range map[filetype.Type][]byte{filetype.ZIP: workbookFile(sampleSheet), filetype.CSV: []byte("a,b"), filetype.HTML: []byte("<p>a")} {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := office.Open(ctx, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), kind, "")
		if cancel(); err == nil {
			err = r.ReadPage(ctx, document.NewPage(1))
		}
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%v gives %v", kind, err)
		}
	}
}
