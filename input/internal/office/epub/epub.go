// Package epub reads EPUB books. Start with [Open].
package epub

import (
	"context"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/webpage"
	"vlmocr/internal/sys/problem"
)

// ContainerPart names the book's package file.
const ContainerPart = "META-INF/container.xml"

// Open makes a page of each file in the book's reading order, which is usually a chapter.
func Open(ctx context.Context, a *archive.Archive) (*content.Document, error) {
	container, err := a.XML(ctx, ContainerPart, nil)
	if err != nil {
		return nil, err
	}
	name := container.Find("rootfile").Attr("full-path")
	root, err := a.XML(ctx, name, nil)
	if err != nil {
		return nil, err
	}
	if hasDRM(ctx, a) {
		return nil, problem.Locked.Errorf("the book is locked with DRM; use a copy without it")
	}
	field := func(name string) string { return strings.TrimSpace(root.Child("metadata").Find(name).Content()) }
	doc := &content.Document{Metadata: document.Metadata{Title: field("title"), Author: field("creator"), Subject: field("subject"), Created: field("date")}}
	items := root.Child("manifest").Index("item", "id")
	for reference := range root.Child("spine").All("itemref") {
		item := items[reference.Attr("idref")]
		part := archive.Resolve(name, item.Attr("href"))
		doc.Pages = append(doc.Pages, func(b *content.Builder) {
			if strings.HasPrefix(item.Attr("media-type"), "image/") {
				b.Picture(content.Picture{File: a.Embedded(part)})
			} else {
				b.Failed(chapter(b, a, part))
			}
		})
	}
	return doc, nil
}

// hasDRM reports whether any part is encrypted, other than fonts, which many free books obfuscate.
func hasDRM(ctx context.Context, a *archive.Archive) bool {
	list, _ := a.XML(ctx, "META-INF/encryption.xml", nil) // most books have none
	for entry := range list.All("EncryptedData") {
		switch entry.Child("EncryptionMethod").Attr("Algorithm") {
		case "http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC":
		default:
			return true
		}
	}
	return false
}

func chapter(b *content.Builder, a *archive.Archive, name string) error {
	data, err := a.ReadMarkup(name)
	if err != nil {
		return err
	}
	decoded, err := content.Decode(data)
	if err != nil {
		return err
	}
	root, err := webpage.ParseXHTML(decoded.Text)
	if err != nil {
		return err
	}
	b.CheckEncoding(decoded)
	webpage.Add(b, root, func(address string) *document.Embedded { return a.Embedded(archive.Resolve(name, address)) })
	return nil
}
