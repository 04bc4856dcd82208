// Package binding calls MuPDF. Only a worker process uses it, from one
// goroutine: a fault in C would take the whole process with it. Start with [Open].
package binding

/*
#cgo CFLAGS: -O2
#include <stdlib.h>
#include "binding.h"
*/
import "C"

import (
	"errors"
	"os"
	"strings"
	"sync"
	"unsafe"

	_ "github.com/gen2brain/go-fitz" // links its static MuPDF

	"vlmocr/internal/sys/platform"
)

// Errors that this package raises, as opposed to MuPDF.
var (
	ErrLocked         = errors.New("the password is missing or wrong")
	ErrTooManyObjects = errors.New("the page draws too many objects")
	ErrTooManyPixels  = errors.New("a picture has too many pixels")
)

// maxBytesInMemory is the size up to which a file is read whole. MuPDF would read it
// in small pieces, with a seek for each object.
const maxBytesInMemory = 2 << 20

var start = sync.OnceValue(func() error { return failure(C.vo_start()) })

// Document is an open file.
type Document struct {
	Pages int
	// Repaired says that a PDF's cross-reference table had to be rebuilt.
	Repaired bool

	doc  *C.fz_document
	data unsafe.Pointer
	// tiff is the file, if it is a TIFF.
	tiff []byte
}

// Open opens data or, if that is nil, the file at path. MuPDF goes by the
// content; fileType, an extension, only breaks ties.
func Open(path string, data []byte, fileType, password string) (*Document, error) {
	if err := start(); err != nil {
		return nil, err
	}
	cPath, cType, cPassword := C.CString(path), C.CString(fileType), C.CString(password)
	defer C.free(unsafe.Pointer(cPath))
	defer C.free(unsafe.Pointer(cType))
	defer C.free(unsafe.Pointer(cPassword))
	d := &Document{}
	if info, err := os.Stat(path); data == nil && err == nil && info.Size() <= maxBytesInMemory {
		data, _ = os.ReadFile(path) // MuPDF will meet any error again
	}
	if len(data) > 0 {
		d.data = C.CBytes(data)
	}
	var (
		doc                     *C.fz_document
		pages, locked, repaired C.int
	)
	err := failure(C.vo_open(cPath, (*C.uchar)(d.data), C.size_t(len(data)), cType, cPassword, &doc, &pages, &locked, &repaired))
	d.doc, d.Pages, d.Repaired = doc, int(pages), repaired != 0
	if err == nil && locked != 0 {
		err = ErrLocked
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	if fileType == "tif" {
		d.tiff = platform.MapFile(path)
	}
	return d, nil
}

// Close frees the document.
func (d *Document) Close() {
	C.vo_close(d.doc)
	C.free(d.data)
	if d.tiff != nil {
		platform.Unmap(d.tiff)
	}
}

// Describe returns the metadata, bookmarks and attachments as records, valid until the next call.
func (d *Document) Describe() ([]byte, error) {
	err := failure(C.vo_describe(d.doc))
	return records(), err
}

// Read returns what a page draws as records, valid until the next call. Pages
// count from 0, and a limit of 0 is none.
func (d *Document) Read(page, maxRecords int, maxPixels int64) ([]byte, error) {
	if d.isOversizedTIFF(page, maxPixels) {
		return nil, ErrTooManyPixels
	}
	C.vo_limits = C.vo_page_limits{records: C.size_t(maxRecords), pixels: C.double(maxPixels)}
	defer func() { C.vo_limits = C.vo_page_limits{} }()
	err := failure(C.vo_read(d.doc, C.int(page)))
	switch {
	case C.vo_limits.too_many_records != 0:
		err = ErrTooManyObjects
	case C.vo_limits.too_many_pixels != 0:
		err = ErrTooManyPixels
	}
	return records(), err
}

// isOversizedTIFF is needed because MuPDF decodes a TIFF's page as it loads it, before
// the recorder sees its size.
func (d *Document) isOversizedTIFF(page int, maxPixels int64) bool {
	return d.tiff != nil && maxPixels > 0 && float64(C.vo_tiff_pixels((*C.uchar)(&d.tiff[0]), C.size_t(len(d.tiff)), C.int(page))) > float64(maxPixels)
}

// JPEG returns the last picture on a page that Read flags as a plain JPEG, valid until
// the next call.
func (d *Document) JPEG(page int) ([]byte, error) {
	_, err := d.Read(page, 0, 0)
	var data *C.uchar
	size := C.vo_jpeg(&data)
	return unsafe.Slice((*byte)(data), size), err
}

// Attachment returns the content of an attached file, valid until the next call.
func (d *Document) Attachment(object int) ([]byte, error) {
	var (
		data *C.uchar
		size C.size_t
	)
	err := failure(C.vo_attachment(d.doc, C.int(object), &data, &size))
	return unsafe.Slice((*byte)(data), size), err
}

// Render draws a page on white, through the matrix m, into grey or RGBA pixels.
func (d *Document) Render(page int, m [6]float64, width, height int, gray bool, pixels []byte) error {
	matrix := C.fz_matrix{a: C.float(m[0]), b: C.float(m[1]), c: C.float(m[2]), d: C.float(m[3]), e: C.float(m[4]), f: C.float(m[5])}
	var cGray C.int
	if gray {
		cGray = 1
	}
	return failure(C.vo_render(d.doc, C.int(page), matrix, C.int(width), C.int(height), cGray, (*C.uchar)(&pixels[0])))
}

// Warnings are the errors that MuPDF recovered from in the last call.
func Warnings() []string {
	return strings.FieldsFunc(C.GoString(&C.vo_warnings[0]), func(r rune) bool { return r == '\n' })
}

func records() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(C.vo_records)), C.vo_record_count*C.sizeof_vo_record)
}

func failure(message *C.char) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}
