package batch

import (
	"testing"

	"vlmocr/internal/testutil/compattest"
)

func TestVersion1IsReadWhole(t *testing.T) {
	for _, fixture := range []string{"testdata/version-1", "testdata/release-0.2"} {
		dir := recordDir(fixture)
		records, err := readRecords(dir)
		if err != nil || len(records) != 1 {
			t.Fatalf("%s gave %v, %v", fixture, records, err)
		}
		compattest.Whole(t, records[0].path(dir), records[0])
	}
}
