package mupdf

import (
	"os"

	"vlmocr/internal/mupdf/internal/binding"
)

// workerDocument is a document in a worker. Its Document is nil while it is closed.
type workerDocument struct {
	*binding.Document
	source *openRequest
	// pdf is set while a PDF is being written from the document, and font once it has one.
	pdf  *binding.PDF
	font int
}

func (h *workerDocument) open(maxPixels int64) (err error) {
	path := string(h.source.Path)
	if h.source.Type != "webp" {
		h.Document, err = binding.Open(path, nil, h.source.Type, string(h.source.Password))
		return err
	}
	png, err := webpToPNG(path, maxPixels)
	if err == nil {
		h.Document, err = binding.Open("", png, "png", "")
	}
	return err
}

func (h *workerDocument) close() {
	if h.pdf != nil {
		h.pdf.Close()
		h.pdf = nil
	}
	if h.Document != nil {
		h.Close()
		h.Document = nil
	}
}

// maxRepairedBytes is the size up to which a file's index is rebuilt in a moment.
const maxRepairedBytes = 32 << 20

// reopenIfDamaged has the document opened afresh for the next call. MuPDF keeps what it
// made of a broken font or picture, and would not warn on the next page that has it.
func (h *workerDocument) reopenIfDamaged(warnings Warnings) {
	repairing := warnings.Contain("repairing")
	if !repairing && !warnings.LostContent() {
		return
	}
	info, err := os.Stat(string(h.source.Path))
	if needsRepair := h.Repaired || repairing; err == nil && (!needsRepair || info.Size() <= maxRepairedBytes) {
		h.close()
	}
}
