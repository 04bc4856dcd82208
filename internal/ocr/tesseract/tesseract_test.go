package tesseract

import (
	"math"
	"strings"
	"testing"
)

func TestParseTSV(t *testing.T) {
	lines := parseTSV(strings.ReplaceAll(`level page_num block_num par_num line_num word_num left top width height conf text
4 1 1 1 1 0 10 10 200 20 -1 
5 1 1 1 1 1 10 10 50 20 90 "ab"
5 1 1 1 1 2 70 10 2 20 10 |
5 1 1 1 1 3 80 10 50 20 70 cdef
4 1 2 1 1 0 300 10 20 200 -1 
5 1 2 1 1 1 300 110 20 90 95 up
5 1 2 1 1 2 300 10 20 90 95 hill
4 1 3 1 1 0 0 0 500 2 -1 
5 1 3 1 1 1 0 0 500 2 95 `, " ", "\t"))
	if len(lines) != 2 || len(lines[0].Words) != 2 || lines[0].Words[0].Text != `"ab"` || math.Abs(lines[0].Score-0.8) > 1e-9 || lines[0].Turn != 0 || lines[1].Turn != 3 {
		t.Errorf("%+v", lines)
	}
}

func TestTraineddataName(t *testing.T) {
	for code, want := range map[string]string{"en": "eng", "de-CH": "deu", "ko": "kor", "zh": "chi_sim", "zh-TW": "chi_tra", "nb": "nor"} {
		if got := traineddataName(code); got != want {
			t.Errorf("%s: %s", code, got)
		}
	}
}

func TestCentSignThatBeginsALineIsABullet(t *testing.T) {
	lines := parseTSV(strings.ReplaceAll("5 1 1 1 1 1 10 10 9 9 90 ¢\n5 1 1 1 1 2 30 10 20 9 90 50\n5 1 1 1 1 3 60 10 9 9 90 ¢", " ", "\t"))
	if words := lines[0].Words; words[0].Text != "•" || words[2].Text != "¢" {
		t.Errorf("%+v", words)
	}
}
