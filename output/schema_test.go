package output_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

const schemaPath = "../docs/schema/document.v1.schema.json"

func validator(t *testing.T) func(data string) error {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	return func(data string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

func TestRealOutputFitsTheSchemaAndRendersAgain(t *testing.T) {
	p, err := pipeline.New(pipeline.Options{Recognizer: "text", Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	mixed := pdftest.New()
	mixed.Page().Lines(72, 100, "A page that can be read.")
	mixed.ScanPage(50, "A page that cannot.")
	mixed.Page()
	docs := []*document.Document{decode(t, version1(t))}
	for _, path := range []string{"../examples/sample.pdf", mixed.File(t)} {
		doc, err := p.Convert(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	if status := docs[2].Pages[1].Status; status != document.StatusFailed {
		t.Errorf("the scan is %s, so no failed page is checked", status)
	}
	validate := validator(t)
	for _, doc := range docs {
		data := encode(t, doc, output.JSON, output.Options{})
		if err := validate(data); err != nil {
			t.Errorf("%s: %v", doc.Name, err)
		}
		for _, format := range output.Formats() {
			if got, want := encode(t, decode(t, data), format, output.Options{}), encode(t, doc, format, output.Options{}); got != want && format != output.HTML {
				t.Errorf("%s from its JSON:\n%s\nwant:\n%s", doc.Name, got, want)
			}
		}
	}
}

func TestSchemaRefusesWhatIsWrong(t *testing.T) {
	validate := validator(t)
	if err := validate(version1(t)); err != nil {
		t.Fatal(err)
	}
	for old, wrong := range map[string]string{`"type":"code"`: `"type":"table"`, `"rowspan":2`: `"rowspan":0`, `"bbox":[72,`: `"bbox":[`, `"warnings":[],`: ``} {
		if validate(strings.Replace(version1(t), old, wrong, 1)) == nil {
			t.Errorf("%q in place of %q passes", wrong, old)
		}
	}
}

type schemaNode struct {
	Properties map[string]*schemaNode
	Items      *schemaNode
	Ref        string                 `json:"$ref"`
	Defs       map[string]*schemaNode `json:"$defs"`
}

func TestSchemaHasEveryField(t *testing.T) {
	var root schemaNode
	if err := json.Unmarshal([]byte(readFile(t, schemaPath)), &root); err != nil {
		t.Fatal(err)
	}
	var compare func(reflect.Type, *schemaNode)
	compare = func(goType reflect.Type, node *schemaNode) {
		switch {
		case node == nil:
			t.Errorf("the schema lacks a %s", goType)
		case node.Ref != "":
			compare(goType, root.Defs[strings.TrimPrefix(node.Ref, "#/$defs/")])
		case goType.Kind() == reflect.Pointer:
			compare(goType.Elem(), node)
		case goType.Kind() == reflect.Slice:
			compare(goType.Elem(), node.Items)
		case goType.Kind() == reflect.Struct && goType != reflect.TypeFor[document.Box]():
			keys := jsonKeys(goType)
			if got, want := slices.Sorted(maps.Keys(node.Properties)), slices.Sorted(maps.Keys(keys)); !slices.Equal(got, want) {
				t.Fatalf("for %s the schema has %v, want %v", goType, got, want)
			}
			for key, fieldType := range keys {
				compare(fieldType, node.Properties[key])
			}
		}
	}
	compare(reflect.TypeFor[document.Document](), &root)
}

func jsonKeys(goType reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(goType) {
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Type == reflect.TypeFor[document.Text]():
			keys["text"], keys["spans"] = reflect.TypeFor[string](), field.Type
		case key != "-" && field.IsExported() && !field.Anonymous:
			keys[key] = field.Type
		}
	}
	return keys
}

// Reflection can't list constants, so they are read from the source.
func TestSchemaHasEveryConstant(t *testing.T) {
	source := ""
	for _, name := range []string{"document", "block", "answer"} {
		source += readFile(t, "../document/"+name+".go")
	}
	constants := regexp.MustCompile(`(?:BlockType|Source|Doubt|Omission|Status) += ("\w+")`).FindAllStringSubmatch(source, -1)
	if len(constants) == 0 {
		t.Fatal("no constants were found")
	}
	enums := strings.Join(regexp.MustCompile(`"enum": \[.*\]`).FindAllString(readFile(t, schemaPath), -1), "")
	for _, constant := range constants {
		if !strings.Contains(enums, constant[1]) {
			t.Errorf("the schema lacks %s", constant[1])
		}
	}
}
