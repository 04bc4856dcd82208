// Package archive reads the parts of a ZIP-based document, within limits on their
// unpacked size. Start with [Open].
package archive

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync/atomic"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"vlmocr/document"
	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/sys/problem"
)

const (
	// maxPartBytes is twice a sheet of a million rows by ten columns.
	maxPartBytes = 1 << 30
	// maxXMLBytes bounds all the XML that is parsed, since one part can be referred to many times.
	maxXMLBytes = 4 << 30
	// A part over largePartBytes may shrink by maxRatio at most. Real XML shrinks by 10 to 50, and a ZIP bomb by 1,000.
	largePartBytes, maxRatio = 64 << 20, 400
)

// Archive is an open ZIP file. It is safe to use concurrently.
type Archive struct {
	// parts is keyed by lower-case name, as Office ignores case.
	parts    map[string]*zip.File
	xmlBytes atomic.Int64
}

// Open reads the archive's directory.
func Open(r io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return nil, problem.Damaged.Errorf("the ZIP archive that holds the document is cut short or damaged; fetch or export it again")
	}
	a := &Archive{parts: make(map[string]*zip.File, len(z.File))}
	for _, f := range z.File {
		a.parts[key(f.Name)] = f
	}
	return a, nil
}

func key(name string) string {
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// Resolve returns the name of the part that a reference in the part from points to.
func Resolve(from, reference string) string {
	if strings.HasPrefix(reference, "/") {
		return reference[1:]
	}
	return path.Join(path.Dir(from), reference)
}

// Has reports whether the archive has that part.
func (a *Archive) Has(name string) bool { return a.parts[key(name)] != nil }

// open checks a part against the limits. Parsed parts count towards the limit on their total.
func (a *Archive) open(name string, parsed bool) (io.ReadCloser, error) {
	const encrypted = 1
	f := a.parts[key(name)]
	if f == nil {
		return nil, missing(name)
	}
	// archive/zip stops at the declared size, so it can be trusted.
	switch size := f.UncompressedSize64; {
	case size > maxPartBytes || size > largePartBytes && size/maxRatio > f.CompressedSize64:
		return nil, problem.Limit.Errorf("the part %.80q unpacks to %d bytes, more than a document's can; split the file or export it again", name, size)
	case parsed && a.xmlBytes.Add(int64(size)) > maxXMLBytes:
		return nil, problem.Limit.Errorf("the file unpacks to more than %d bytes; split it", maxXMLBytes)
	case f.Flags&encrypted != 0:
		return nil, problem.Locked.Errorf("the archive is locked; unpack it with its password first")
	}
	r, err := f.Open()
	if err != nil {
		return nil, damaged(name)
	}
	return r, nil
}

func missing(name string) error {
	return problem.Damaged.Errorf("the part %.80q is missing; fetch or export the file again", name)
}

func damaged(name string) error {
	return problem.Damaged.Errorf("the part %.80q is damaged; fetch or export the file again", name)
}

// Read unpacks a part.
func (a *Archive) Read(name string) ([]byte, error) { return a.read(name, false) }

// ReadMarkup is Read for a part that will be parsed.
func (a *Archive) ReadMarkup(name string) ([]byte, error) { return a.read(name, true) }

func (a *Archive) read(name string, parsed bool) ([]byte, error) {
	r, err := a.open(name, parsed)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, damaged(name)
	}
	return data, nil
}

// XML parses a part. The hook may be nil.
func (a *Archive) XML(ctx context.Context, name string, hook xmltree.Hook) (*xmltree.Node, error) {
	r, err := a.open(name, true)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return xmltree.Parse(ctx, toUTF8(r), hook)
}

var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*encoding=["']([\w-]+)`)

// toUTF8 follows a byte order mark, or else the XML declaration.
func toUTF8(r io.Reader) io.Reader {
	const declarationBytes = 100
	buffered := bufio.NewReaderSize(r, declarationBytes)
	head, _ := buffered.Peek(declarationBytes) // a short part ends before that, and a damaged one fails again when it is read
	if found := declaredEncoding.FindSubmatch(head); found != nil {
		// Text that matches is not in UTF-16, whatever it says.
		if encoding, name := charset.Lookup(string(found[1])); encoding != nil && !strings.HasPrefix(name, "utf-") {
			return transform.NewReader(buffered, encoding.NewDecoder())
		}
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

// Embedded returns a part as a file that is read on demand, or nil if there is none.
func (a *Archive) Embedded(name string) *document.Embedded {
	if name == "" || !a.Has(name) {
		return nil
	}
	return &document.Embedded{Name: path.Base(name), Load: func() ([]byte, error) { return a.Read(name) }}
}
