package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/validate"
)

var errNotADocument = errors.New("this JSON is not a document that vlmocr wrote; make one with --format json")

// Decode reads what [Encode] wrote as [JSON], which may have been edited. The document is
// already assembled, and is safe to encode in any format. Unknown keys are ignored.
func Decode(data []byte) (*document.Document, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// Check the version first, because a newer schema may not fit these types.
	var head struct {
		Version int              `json:"schema_version"`
		Pages   *json.RawMessage `json:"pages"`
	}
	var syntax *json.SyntaxError
	switch err := json.Unmarshal(data, &head); {
	case errors.As(err, &syntax):
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return nil, fmt.Errorf("the JSON is damaged on line %d: %w", line, err)
	case head.Version > document.SchemaVersion:
		return nil, fmt.Errorf("the JSON has schema_version %d, and this vlmocr reads up to %d; use a newer one", head.Version, document.SchemaVersion)
	case err != nil, head.Version < 1, head.Pages == nil:
		return nil, errNotADocument
	}
	doc := &document.Document{}
	var typeErr *json.UnmarshalTypeError
	err := json.Unmarshal(data, doc)
	if errors.As(err, &typeErr) {
		err = fmt.Errorf("%s must be %s", lastKey(typeErr.Field), describeType(typeErr.Type))
	}
	if err == nil {
		err = validate.Document(doc, len(data))
	}
	if err != nil {
		return nil, fmt.Errorf("the JSON is malformed: %w", err)
	}
	return doc, nil
}

// lastKey drops the path before a key, because it contains Go type names.
func lastKey(path string) string {
	return fmt.Sprintf("%q", path[strings.LastIndexByte(path, '.')+1:])
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Pointer:
		return "made of objects"
	case reflect.Float64:
		return "made of numbers"
	}
	return "a whole number in its range"
}
