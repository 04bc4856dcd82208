package pipeline

import (
	"reflect"
	"strings"
	"testing"

	"vlmocr/detection"
	"vlmocr/ordering"
)

// fill gives a value some content other than its zero.
func fill(t *testing.T, v reflect.Value) {
	switch v.Addr().Interface().(type) {
	case *detection.Detector:
		v.Set(reflect.ValueOf(detection.Rules()))
		return
	case *ordering.Sorter:
		v.Set(reflect.ValueOf(ordering.XYCut()))
		return
	case *PageSet:
		pages, _ := ParsePages("1")
		v.Set(reflect.ValueOf(pages))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		fill(t, v.Field(0))
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case reflect.Func:
		v.Set(reflect.MakeFunc(v.Type(), nil))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestEveryOptionReachesTheEngine(t *testing.T) {
	for field := range reflect.TypeFor[Options]().Fields() {
		var opts Options
		fill(t, reflect.ValueOf(&opts).Elem().FieldByIndex(field.Index))
		if reflect.ValueOf(opts.forEngine()).FieldByName(field.Name).IsZero() {
			t.Errorf("%s is lost", field.Name)
		}
	}
}

func TestFlagsMapToRealFields(t *testing.T) {
	for flag, path := range optionFields {
		owner := reflect.TypeFor[Options]()
		for name := range strings.SplitSeq(path, ".") {
			field, ok := owner.FieldByName(name)
			if !ok {
				t.Fatalf("%s maps to %s, which does not exist", flag, path)
			}
			owner = field.Type
		}
	}
}
