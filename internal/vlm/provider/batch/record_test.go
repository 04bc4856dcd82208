package batch

import (
	"testing"

	"vlmocr/internal/testutil/compattest"
)

func TestVersion1IsReadWhole(t *testing.T) {
	dir := recordDir("testdata/version-1")
	records, err := readRecords(dir)
	if err != nil || len(records) != 1 {
		t.Fatalf("got %v, %v", records, err)
	}
	compattest.Whole(t, records[0].path(dir), records[0])
}
