// Package mail reads a message in MIME format (EML). Start with [Open].
package mail

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"math"
	"net/mail"
	"path"
	"strings"
	"time"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/plaintext"
	"vlmocr/input/internal/office/webpage"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/problem"
)

// maxParts also bounds the nesting. A digest of a busy mailing list has a few hundred.
const maxParts = 2000

// message is a message's parts, sorted by their use.
type message struct {
	bodies, files []*enmime.Part
	// damage is the first severe fault in a part.
	damage string
}

// Open reads a message as one page: its headers, its body, and then its attachments.
func Open(data []byte) (*content.Document, error) {
	parser := enmime.NewParser(enmime.SetCustomParseMediaType(claimUTF8), enmime.DisableCharacterDetection(true), enmime.MinCharsetDetectRunes(math.MaxInt),
		enmime.SkipMalformedParts(true), enmime.MaxMIMEParts(maxParts),
		enmime.MultipartWOBoundaryAsSinglePart(true), enmime.SetReadPartErrorPolicy(enmime.AllowCorruptTextPartErrorPolicy))
	root, err := parser.ReadParts(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	var tooMany *enmime.TooManyPartsError
	switch {
	case errors.As(err, &tooMany):
		return nil, problem.Limit.Errorf("the message has more than %d parts; save its attachments and convert those", maxParts)
	case err != nil:
		return nil, problem.Damaged.Errorf("the message is damaged (%.100s); export it again", err.Error())
	case strings.HasSuffix(root.ContentType, "pkcs7-mime") && parameter(root, "smime-type") == "signed-data":
		return nil, problem.Unsupported.Errorf("the message's text is inside its S/MIME signature; forward it unsigned, and save that copy")
	case root.ContentType == "multipart/encrypted" || strings.HasSuffix(root.ContentType, "pkcs7-mime"):
		return nil, problem.Locked.Errorf("the message is locked with S/MIME or PGP; save a decrypted copy")
	}
	var m message
	m.collect(root)
	doc := &content.Document{
		Metadata: document.Metadata{Title: header(root, "Subject"), Author: header(root, "From")},
		Pages:    []content.Page{func(b *content.Builder) { m.read(b, root) }},
	}
	if date, err := mail.ParseDate(header(root, "Date")); err == nil {
		doc.Metadata.Created = date.Format(time.RFC3339)
	}
	for _, part := range m.files {
		doc.Attachments = append(doc.Attachments, document.Attachment{Name: fileName(part), Size: int64(len(part.Content))})
	}
	return doc, nil
}

// claimUTF8 keeps the library from converting text, as it would not tell when the declared encoding is wrong.
func claimUTF8(header string) (kind string, parameters map[string]string, invalid []string, err error) {
	if kind, parameters, invalid, err = mediatype.Parse(header); parameters != nil {
		parameters["charset"] = "utf-8"
	}
	return kind, parameters, invalid, err
}

func header(part *enmime.Part, name string) string {
	// Old programs write headers in the encoding of the body, without saying so.
	raw, _ := content.DecodeAs([]byte(strings.Join(part.Header.Values(name), ", ")), parameter(part, "charset")) // empty if it cannot be decoded
	return content.Plain(enmime.DecodeRFC2047(raw.Text)).String()
}

func parameter(part *enmime.Part, name string) string {
	_, parameters, _, _ := mediatype.Parse(part.Header.Get("Content-Type"))
	return strings.ToLower(parameters[name])
}

// decode returns a part's text, and degrades the page if it is garbled.
func decode(b *content.Builder, part *enmime.Part) string {
	if strings.HasSuffix(parameter(part, "charset"), "utf-7") { // Exchange's delivery reports; only the mail library knows it
		return enmime.DecodeRFC2047("=?utf-7?b?" + base64.StdEncoding.EncodeToString(part.Content) + "?=")
	}
	decoded, err := content.DecodeAs(part.Content, parameter(part, "charset"))
	b.Lost("part of the message", err)
	b.CheckEncoding(decoded)
	return decoded.Text
}

func (m *message) collect(part *enmime.Part) {
	for _, fault := range part.Errors {
		if fault.Severe || fault.Name == enmime.ErrorMissingBoundary {
			m.damage = cmp.Or(m.damage, fault.Name)
		}
	}
	switch {
	case part.ContentType == "multipart/alternative" && part.FirstChild != nil:
		m.alternatives(part)
	case part.FirstChild != nil:
		for child := part.FirstChild; child != nil; child = child.NextSibling {
			m.collect(child)
		}
	case isBody(part):
		m.bodies = append(m.bodies, part)
	default:
		m.files = append(m.files, part)
	}
}

// alternatives takes the last version of the body that has any text, which is the richest.
func (m *message) alternatives(part *enmime.Part) {
	var best []*enmime.Part
	for child := part.FirstChild; child != nil; child = child.NextSibling {
		version := message{files: m.files, damage: m.damage}
		version.collect(child)
		if m.files, m.damage = version.files, version.damage; len(version.bodies) > 0 && len(bytes.TrimSpace(version.bodies[0].Content)) > 0 {
			best = version.bodies
		}
	}
	m.bodies = append(m.bodies, best...)
}

func isBody(part *enmime.Part) bool {
	isText := part.ContentType == "" || part.ContentType == "text/plain" || part.ContentType == "text/html" || strings.HasPrefix(part.ContentType, "multipart/")
	return isText && part.Disposition != "attachment" && part.FileName == ""
}

func (m *message) read(b *content.Builder, root *enmime.Part) {
	if m.damage != "" {
		b.Degrade("part of the message is damaged (" + m.damage + "); export it again")
	}
	b.Heading(1, content.Plain(header(root, "Subject")))
	var headers content.Text
	for _, name := range []string{"From", "To", "Cc", "Bcc", "Reply-To", "Date"} {
		if value := header(root, name); value != "" {
			headers.Break()
			headers.Add(name+": "+value, document.Style{})
		}
	}
	b.AddText(document.Paragraph, headers.Take())
	byAddress := map[string]*enmime.Part{}
	for _, part := range m.files {
		byAddress[cmp.Or(part.Header.Get("Content-Location"), "cid:"+part.ContentID)] = part
		byAddress["cid:"+part.ContentID] = part
	}
	shown := map[*enmime.Part]bool{}
	for _, part := range m.bodies {
		addBody(b, part, func(address string) *document.Embedded {
			picture := byAddress[address]
			if picture == nil {
				return nil
			}
			shown[picture] = true
			return content.InMemory(fileName(picture), picture.Content)
		})
	}
	for _, part := range m.files {
		if !shown[part] && !strings.HasSuffix(part.ContentType, "-signature") {
			addAttachment(b, part)
		}
	}
}

func addBody(b *content.Builder, part *enmime.Part, files webpage.Files) {
	text := decode(b, part)
	if part.ContentType == "text/html" {
		if root, err := webpage.Parse(text); !b.Failed(err) {
			webpage.Add(b, root, files)
		}
		return
	}
	if parameter(part, "format") == "flowed" {
		text = unwrap(text, parameter(part, "delsp") == "yes")
	}
	plaintext.Add(b, text)
}

// unwrap joins the lines that the sender's program broke, which end in a space (RFC 3676). Quoted lines stay as they are.
func unwrap(text string, deleteSpace bool) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		flows := strings.HasSuffix(line, " ") && line != "-- " && line != " " && !strings.HasPrefix(line, ">")
		if line = strings.TrimPrefix(line, " "); !flows {
			line += "\n"
		} else if deleteSpace {
			line = line[:len(line)-1]
		}
		out.WriteString(line)
	}
	return out.String()
}

func addAttachment(b *content.Builder, part *enmime.Part) {
	b.Heading(2, content.Plain("Attachment: "+fileName(part)))
	file := content.InMemory(fileName(part), part.Content)
	switch extension := strings.ToLower(path.Ext(file.Name)); {
	case len(part.Content) == 0:
	case strings.HasPrefix(part.ContentType, "image/") && part.Disposition != "attachment" && part.ContentType != "image/tiff":
		b.Picture(content.Picture{File: file})
	case part.ContentType == "message/rfc822" && extension != ".eml":
		b.Attach(content.InMemory(file.Name+".eml", part.Content))
	case strings.HasPrefix(part.ContentType, "text/") && !filetype.HasDocumentExtension(file.Name) && !filetype.HasTextExtension(file.Name),
		strings.HasPrefix(part.ContentType, "message/") && extension != ".eml":
		addBody(b, part, nil) // an invitation, a contact or a delivery report
	case strings.HasSuffix(part.ContentType, "ms-tnef") || strings.EqualFold(file.Name, "winmail.dat"):
		b.Degrade("the files that Outlook packed into winmail.dat were not read; save them from Outlook")
	case strings.HasPrefix(part.ContentType, "text/") && parameter(part, "charset") != "" && filetype.HasTextExtension(file.Name):
		b.Attach(content.InMemory(file.Name, []byte(decode(b, part))))
	default:
		b.Attach(file)
	}
}

func fileName(part *enmime.Part) string {
	return cmp.Or(content.Plain(part.FileName).String(), "unnamed "+part.ContentType[strings.IndexByte(part.ContentType, '/')+1:])
}
