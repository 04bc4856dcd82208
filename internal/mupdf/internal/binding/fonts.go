package binding

// #include "binding.h"
import "C"

import (
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"vlmocr/internal/sys/platform"
)

// cjkFontNames are the beginnings of the file names of common CJK fonts, for
// each of MuPDF's orderings: traditional and simplified Chinese, Japanese, Korean.
var cjkFontNames = [...][]string{
	{"wqy-", "uming", "pingfang", "songti", "msjh", "mingliu"},
	{"wqy-", "uming", "pingfang", "songti", "hiragino sans gb", "msyh", "simsun"},
	{"ipaex", "ipag", "ipam", "fonts-japanese", "takao", "yugothr", "msgothic", "wqy-"},
	{"nanumgothic", "nanummyeongjo", "undotum", "applesdgothic", "malgun", "wqy-"},
}

// panCJKFontNames cover all four, and come first.
var panCJKFontNames = []string{"notosanscjk-regular", "notosanscjk", "notoserifcjk", "sourcehansans", "droidsansfallback", "arial unicode"}

var systemFonts = sync.OnceValue(func() (paths []string) {
	for _, dir := range fontFolders() {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if ext := strings.ToLower(filepath.Ext(path)); ext == ".ttf" || ext == ".ttc" || ext == ".otf" {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
})

//export vo_find_cjk_font
func vo_find_cjk_font(ordering C.int) {
	for _, name := range append(panCJKFontNames, cjkFontNames[ordering]...) {
		for _, path := range systemFonts() {
			if !strings.HasPrefix(strings.ToLower(filepath.Base(path)), name) {
				continue
			}
			// It stays mapped for the life of the process.
			if data := platform.MapFile(path); data != nil {
				C.vo_set_cjk_font(ordering, (*C.uchar)(&data[0]), C.int(len(data)))
				return
			}
		}
	}
}
