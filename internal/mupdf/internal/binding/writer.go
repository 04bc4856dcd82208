package binding

/*
#include <stdlib.h>
#include "binding.h"
*/
import "C"

import "unsafe"

// Source says what a PDF is written from, and how that is protected.
type Source struct {
	IsPDF, Signed, Encrypted bool
	// ReadOnly says that the file's permissions forbid changes, and that the owner's password wasn't given.
	ReadOnly bool
}

// PDF is a file being written: the document itself if that is a PDF, and else a new
// one with no pages. Pages count from 0.
type PDF struct {
	Source
	doc *Document
	out *C.pdf_document
}

// BeginPDF starts a PDF, which must be closed before the document.
func (d *Document) BeginPDF(password string) (*PDF, error) {
	cPassword := C.CString(password)
	defer C.free(unsafe.Pointer(cPassword))
	var (
		out   *C.pdf_document
		flags C.int
	)
	if err := failure(C.vo_begin_pdf(d.doc, cPassword, &out, &flags)); err != nil {
		return nil, err
	}
	return &PDF{Source{flags&C.VO_IS_PDF != 0, flags&C.VO_SIGNED != 0, flags&C.VO_ENCRYPTED != 0, flags&C.VO_READ_ONLY != 0}, d, out}, nil
}

// Close frees the PDF.
func (p *PDF) Close() { C.vo_end_pdf(p.doc.doc, p.out) }

// CopyPage appends a page of a document that is no PDF. A JPEG is kept as it is stored.
func (p *PDF) CopyPage(page int, maxPixels int64) error {
	if p.doc.isOversizedTIFF(page, maxPixels) {
		return ErrTooManyPixels
	}
	return failure(C.vo_copy_page(p.doc.doc, p.out, C.int(page)))
}

// AddObject adds a dictionary in PDF's syntax, with its stream if it has one, and returns its number.
func (p *PDF) AddObject(dictionary string, stream []byte) (int, error) {
	source := C.CString(dictionary)
	defer C.free(unsafe.Pointer(source))
	var number C.int
	err := failure(C.vo_add_object(p.out, source, (*C.uchar)(unsafe.SliceData(stream)), C.size_t(len(stream)), &number))
	return int(number), err
}

// RemoveText removes a page's invisible text. With underPicture, it also removes all the
// text that is drawn before a picture that fills the page.
func (p *PDF) RemoveText(page int, underPicture bool) error {
	var under C.int
	if underPicture {
		under = 1
	}
	return failure(C.vo_remove_text(p.out, C.int(page), under))
}

// RestoreText undoes the last RemoveText, even one that failed.
func (p *PDF) RestoreText(page int) error { return failure(C.vo_restore_text(p.out, C.int(page))) }

// AddText draws text operators over a page, invisibly, in the font with that object number at size 1.
// Their coordinates are points from the top left of the page as displayed.
func (p *PDF) AddText(page, font int, operators []byte) error {
	return failure(C.vo_add_text(p.out, C.int(page), C.int(font), (*C.uchar)(unsafe.SliceData(operators)), C.size_t(len(operators))))
}

// Save writes the PDF to a new file, with the source's encryption.
func (p *PDF) Save(path string) error {
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	return failure(C.vo_save_pdf(p.out, cPath))
}
