package archive

import (
	"context"
	"path"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/xmltree"
)

// Part is a part of an Office Open XML file, with its relationships to others.
type Part struct {
	Name    string
	Archive *Archive
	byID    map[string]relationship
	// byKind has the targets of each kind, which is the last segment of a relationship's type.
	byKind map[string][]string
}

type relationship struct {
	target   string
	external bool
}

// Part reads a part's relationships. The empty name is the package itself.
func (a *Archive) Part(ctx context.Context, name string) (*Part, error) {
	part := &Part{Name: name, Archive: a, byID: map[string]relationship{}, byKind: map[string][]string{}}
	folder, file := path.Split(name)
	list := folder + "_rels/" + file + ".rels"
	if !a.Has(list) {
		return part, nil
	}
	root, err := a.XML(ctx, list, nil)
	for n := range root.All("Relationship") {
		r := relationship{n.Attr("Target"), n.Attr("TargetMode") == "External"}
		if !r.external {
			r.target = Resolve(name, r.target)
			kind := path.Base(n.Attr("Type"))
			part.byKind[kind] = append(part.byKind[kind], r.target)
		}
		part.byID[n.Attr("Id")] = r
	}
	return part, err
}

// Load reads a part's relationships and its XML.
func (a *Archive) Load(ctx context.Context, name string) (*Part, *xmltree.Node, error) {
	part, err := a.Part(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	root, err := a.XML(ctx, name, nil)
	return part, root, err
}

// Target returns the name of the part with that relationship ID, or "".
func (p *Part) Target(id string) string {
	if r := p.byID[id]; !r.external {
		return r.target
	}
	return ""
}

// URL returns the address outside the file that has that relationship ID, or "".
func (p *Part) URL(id string) string {
	if r := p.byID[id]; r.external {
		return r.target
	}
	return ""
}

// Related returns the name of the first related part of a kind, such as "styles", or "".
func (p *Part) Related(kind string) string {
	if targets := p.byKind[kind]; len(targets) > 0 && p.Archive.Has(targets[0]) {
		return targets[0]
	}
	return ""
}

// AllRelated returns the names of the related parts of a kind.
func (p *Part) AllRelated(kind string) []string { return p.byKind[kind] }

// CheckRelated returns an error if a related part that holds content, or decides how it is displayed, is missing.
// It skips the kinds that the caller knows to be unused.
func (p *Part) CheckRelated(unused ...string) error {
	for _, kind := range []string{"styles", "numbering", "footnotes", "endnotes", "notesSlide", "drawing", "image", "aFChunk"} {
		for _, name := range p.byKind[kind] {
			// Office leaves the target NULL where a picture was removed.
			if path.Ext(name) != "" && !p.Archive.Has(name) && !slices.Contains(unused, kind) {
				return missing(name)
			}
		}
	}
	return nil
}

// RelatedXML parses the first related part of a kind. It returns nil if there is none.
func (p *Part) RelatedXML(ctx context.Context, kind string, hook xmltree.Hook) (*xmltree.Node, error) {
	if name := p.Related(kind); name != "" {
		return p.Archive.XML(ctx, name, hook)
	}
	return nil, nil
}

// Metadata reads the properties of the package that p is. Damaged ones are left empty.
func (p *Part) Metadata(ctx context.Context) document.Metadata {
	core, _ := p.RelatedXML(ctx, "core-properties", nil)
	field := func(name string) string { return strings.TrimSpace(core.Child(name).Content()) }
	return document.Metadata{
		Title: field("title"), Author: field("creator"), Subject: field("subject"), Keywords: field("keywords"),
		Created: field("created"), Modified: field("modified"),
	}
}
