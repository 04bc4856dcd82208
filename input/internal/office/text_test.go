package office_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"vlmocr/output"
)

const sampleMarkdown = "---\ntitle: Tides\n---\n\nTides\n=====\n\nSee [the table](./a.md), $a_1$ and <kbd>x</kbd>.\n\n> a\n>\n> b\n\n" +
	"3. c\n   * d\n\n4. e\n\n| f | g |\n|---|--:|\n| 1 | 2 |\n\n```go\nh\n\ni\n```\n\n***\n\n[j]: https://example.com\n"

func TestMarkdownIsPassedThrough(t *testing.T) {
	doc := read(t, "a.md", []byte(sampleMarkdown))
	if got, err := output.Encode(doc, output.Markdown, output.Options{}); string(got) != sampleMarkdown {
		t.Errorf("got %v:\n%s", err, got)
	}
	expect(t, doc, "code yaml: title: Tides", "heading1: Tides", "paragraph: See the table, $a_1$ and {code x}.", "paragraph: a⏎b", "list1 3.: c⏎• d", "list1 4.: e",
		"table: f;g / 1;2", "code go: h⏎⏎i", "paragraph: ***", "paragraph: [j]: https://example.com")
}

func TestPlainText(t *testing.T) {
	expect(t, read(t, "empty.txt", nil))
	expect(t, read(t, "zero.txt", []byte("a\x00b"+strings.Repeat(" ", 100))), "paragraph: ab")
	expect(t, read(t, "a.txt", []byte("# <b>a</b> %PDF-\r\n  b\r\n \r\n\r\nc")), "paragraph: # <b>a</b> %PDF-⏎  b", "paragraph: c")
}

var sampleMail = "From: =?utf-8?q?Caf=C3=A9?= <a@example.com>\nSubject: Fees\nDate: Thu, 29 Feb 2024 10:00:00 +0100\nContent-Type: multipart/mixed; boundary=m\n\n" +
	"--m\nContent-Type: multipart/alternative; boundary=a\n\n--a\nContent-Type: text/plain\n\nPlain\n" +
	"--a\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n<b>Caf=E9</b><p><img src=3D\"cid:logo\" alt=3DLogo>\n--a--\n" +
	"--m\nContent-Type: image/png\nContent-ID: <logo>\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(picture(8, 8))) + "\n" +
	"--m\nContent-Type: text/plain; format=flowed\n\nOne \nline\n" +
	"--m\nContent-Type: text/csv\nContent-Disposition: attachment; filename*=utf-8''f%C3%A9es.csv\n\na,b\n" +
	"--m\nContent-Type: message/rfc822\n\nSubject: Earlier\n\nText\n--m--\n"

func TestMail(t *testing.T) {
	doc := read(t, "", []byte(sampleMail))
	expect(t, doc, "heading1: Fees", "paragraph: From: Café <a@example.com>⏎Date: Thu, 29 Feb 2024 10:00:00 +0100", "paragraph: {b Café}", "figure: Logo", "paragraph: One line",
		"heading2: Attachment: fées.csv", "unread:", "heading2: Attachment: unnamed rfc822", "unread:")
	expectCause(t, doc.Pages[0], "")
	file := doc.Pages[0].Blocks[6].Embedded
	if data, _ := file.Load(); string(data) != "a,b" || file.Name != "fées.csv" || len(doc.Attachments) != 3 || doc.Metadata.Created != "2024-02-29T10:00:00+01:00" {
		t.Errorf("%s holds %q; got %v and %v", file.Name, data, doc.Attachments, doc.Metadata)
	}
}

func TestMailThatIsCutShort(t *testing.T) {
	expectCause(t, read(t, "a.eml", []byte(sampleMail[:len(sampleMail)-len("xt\n--m--\n")])).Pages[0], "damaged")
}

func TestMailEncodings(t *testing.T) {
	for _, c := range []struct{ kind, body, want, cause string }{
		{"text/plain; charset=us-ascii", "für", "für", ""},
		{"text/plain; charset=koi8-r", "\xc4\xc1", "да", ""},
		{"text/plain; charset=iso-2022-jp", "\x1b$B$\"\x1b(B", "あ", ""},
		{"text/plain; charset=unicode-1-1-utf-7", "f+APw-r", "für", ""},
		{"text/html", "<meta charset=windows-1251>\xe4\xe0", "да", ""},
		{"text/plain; charset=utf-8", "f\xfcr", "f\ufffdr", "garbled"},
	} {
		doc := read(t, "a.eml", []byte("Content-Type: "+c.kind+"\n\n"+c.body))
		expect(t, doc, "paragraph: "+c.want)
		expectCause(t, doc.Pages[0], c.cause)
	}
	expect(t, read(t, "a.eml", []byte("Subject: Gr\xfc\xdfe\n\n")), "heading1: Grüße")
	attached := read(t, "a.eml", []byte("Content-Type: text/csv; charset=koi8-r; name=a.csv\n\n\xc4\xc1")).Pages[0].Blocks[1]
	if data, _ := attached.Embedded.Load(); string(data) != "да" {
		t.Errorf("the attachment holds %q", data)
	}
}

func TestMailThatCannotBeRead(t *testing.T) {
	expectCause(t, read(t, "a.eml", []byte("Content-Type: application/ms-tnef; name=winmail.dat\n\nx")).Pages[0], "winmail.dat")
	for kind, want := range map[string]string{"signed-data": "signature", "enveloped-data": "locked"} {
		if _, err := tryRead(t, "a.eml", []byte("Content-Type: application/pkcs7-mime; smime-type="+kind+"\n\nx")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
