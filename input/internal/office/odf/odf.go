// Package odf reads OpenDocument text, presentations and spreadsheets, with tracked changes
// accepted. Start with [Open].
package odf

import (
	"cmp"
	"context"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/sys/problem"
)

// MediaTypePrefix starts the mimetype part of every OpenDocument file.
const MediaTypePrefix = "application/vnd.oasis.opendocument."

// file is what a document's pages share.
type file struct {
	archive *archive.Archive
	styles  *styles
}

// reader reads one page.
type reader struct {
	*content.Builder
	*file
	lists     lists
	footnotes []*document.Block
	// controls has what each form control shows, by its ID.
	controls map[string]string
	// inObject says that an embedded document is being read. It could embed itself.
	inObject bool
	// inCells counts the enclosing table cells.
	inCells int
}

// Open reads a text document as one page, and makes a page of each slide or sheet.
func Open(ctx context.Context, a *archive.Archive, mediaType string) (*content.Document, error) {
	if manifest, _ := a.XML(ctx, "META-INF/manifest.xml", nil); manifest.Find("encryption-data") != nil {
		return nil, problem.Locked.Errorf("the document is locked; save a copy without a password")
	}
	var sheets *sheetReader
	var hook xmltree.Hook
	if strings.Contains(mediaType, "spreadsheet") {
		sheets = &sheetReader{sheets: map[*xmltree.Node]*sheetRows{}}
		hook = sheets.readRow
	}
	root, err := a.XML(ctx, "content.xml", hook)
	if err != nil {
		return nil, err
	}
	var common *xmltree.Node
	if a.Has("styles.xml") {
		if common, err = a.XML(ctx, "styles.xml", nil); err != nil {
			return nil, err
		}
	}
	f := &file{a, newStyles(common.Child("font-face-decls"), root.Child("font-face-decls"), common.Child("styles"), root.Child("automatic-styles"))}
	doc := &content.Document{Metadata: metadata(ctx, a)}
	addPage := func(read func(*reader)) {
		doc.Pages = append(doc.Pages, func(b *content.Builder) {
			r := &reader{Builder: b, file: f, controls: map[string]string{}, lists: lists{byID: map[string]*list{}, byStyle: map[string]*list{}}}
			read(r)
			b.Add(r.footnotes...)
		})
	}
	switch body := root.Child("body", ""); {
	case body == nil:
		return nil, xmltree.ErrMalformed
	case sheets != nil:
		for table := range body.All("table") {
			addPage(func(r *reader) { r.sheet(table, cmp.Or(sheets.sheets[table], &sheetRows{})) })
		}
	case body.Name == "presentation" || body.Name == "drawing":
		for page := range body.All("page") {
			addPage(func(r *reader) { r.slide(page) })
		}
	default:
		addPage(func(r *reader) {
			r.margins(common.Child("master-styles"), "header", document.Header)
			r.object(body)
			r.margins(common.Child("master-styles"), "footer", document.Footer)
		})
	}
	return doc, nil
}

func metadata(ctx context.Context, a *archive.Archive) document.Metadata {
	root, _ := a.XML(ctx, "meta.xml", nil) // it is optional
	field := func(name string) string { return strings.TrimSpace(root.Child("meta", name).Content()) }
	return document.Metadata{
		Title: field("title"), Author: cmp.Or(field("initial-creator"), field("creator")), Subject: field("subject"), Keywords: field("keyword"),
		Creator: field("generator"), Created: field("creation-date"), Modified: field("date"),
	}
}

func (r *reader) margins(masters *xmltree.Node, name string, kind document.BlockType) {
	for master := range masters.Elements() {
		for margin := range master.Elements() {
			if strings.HasPrefix(margin.Name, name) {
				r.Margin(kind, func() { r.blocks(margin) })
			}
		}
	}
}
