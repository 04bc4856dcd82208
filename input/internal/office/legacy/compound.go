// Package legacy turns the Office formats that have no reader into ones that do: old ones
// through LibreOffice, and locked ones with their password. Start with [FromCompound] and [FromRTF].
package legacy

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"
	"github.com/xuri/excelize/v2"

	"vlmocr/internal/sys/problem"
)

// FromCompound returns the content of a compound file (DOC, XLS, PPT, or a locked DOCX, XLSX or PPTX) as Office Open XML.
func FromCompound(ctx context.Context, data []byte, password string) ([]byte, error) {
	file, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, problem.Damaged.Errorf("the Office file is cut short or damaged; fetch or export it again")
	}
	streams := map[string]*mscfb.File{}
	for _, stream := range file.File {
		if strings.HasPrefix(stream.Name, "__substg1.0_") {
			return nil, problem.Unsupported.Errorf("Outlook's MSG format is not supported, and LibreOffice cannot read it; save the message as EML")
		}
		if len(stream.Path) == 0 {
			streams[stream.Name] = stream
		}
	}
	var f format
	switch {
	case streams["EncryptedPackage"] != nil:
		return decrypt(data, password)
	case streams["WordDocument"] != nil:
		f = doc
	case streams["Workbook"] != nil || streams["Book"] != nil:
		f = xls
	case streams["PowerPoint Document"] != nil:
		f = ppt
	default:
		return nil, problem.Unsupported.Errorf("this is a compound file, but not from Word, Excel or PowerPoint; export it as PDF")
	}
	if isLocked(streams) {
		return nil, problem.Locked.Errorf("the %s file is locked; save it as %s, or without a password", f.name, strings.ToUpper(f.modern))
	}
	return f.convert(ctx, data)
}

// isLocked reads the flag that each old format has near the start of a stream.
func isLocked(streams map[string]*mscfb.File) bool {
	word := func(name string, offset int) uint16 {
		var value uint16
		if stream := streams[name]; stream != nil {
			_ = binary.Read(io.NewSectionReader(stream, int64(offset), 2), binary.LittleEndian, &value) // a short stream has no flag
		}
		return value
	}
	const (
		wordFlags, wordEncrypted      = 10, 0x0100
		recordHeader, excelFilePass   = 4, 0x002F
		powerPointToken, pptEncrypted = 12, 0xC4DF
	)
	// Excel's FilePass record follows the first record, whose length is its second word.
	return word("WordDocument", wordFlags)&wordEncrypted != 0 || word("Current User", powerPointToken) == pptEncrypted ||
		word("Workbook", recordHeader+int(word("Workbook", 2))) == excelFilePass
}

func decrypt(data []byte, password string) ([]byte, error) {
	if password == "" {
		return nil, problem.Locked.Errorf("the document is locked; give its password with --password")
	}
	plain, err := excelize.Decrypt(data, &excelize.Options{Password: password})
	if err != nil || !bytes.HasPrefix(plain, []byte("PK")) {
		return nil, problem.WrongPassword.Errorf("the password is wrong; check --password")
	}
	return plain, nil
}
