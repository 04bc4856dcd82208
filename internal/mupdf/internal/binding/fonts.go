package binding

// #include "binding.h"
import "C"

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// cjkFontNames are the beginnings of the file names of common CJK fonts, for
// each of MuPDF's orderings: traditional and simplified Chinese, Japanese, Korean.
var cjkFontNames = [...][]string{
	{"wqy-", "uming", "pingfang", "songti"},
	{"wqy-", "uming", "pingfang", "songti", "hiragino sans gb"},
	{"ipaex", "ipag", "ipam", "fonts-japanese", "takao", "wqy-"},
	{"nanumgothic", "nanummyeongjo", "undotum", "applesdgothic", "wqy-"},
}

// panCJKFontNames cover all four, and come first.
var panCJKFontNames = []string{"notosanscjk-regular", "notosanscjk", "notoserifcjk", "sourcehansans", "droidsansfallback", "arial unicode"}

var systemFonts = sync.OnceValue(func() (paths []string) {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{
		"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts",
		filepath.Join(home, ".local/share/fonts"), filepath.Join(home, ".fonts"),
	} {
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
			if data := mapFile(path); data != nil {
				C.vo_set_cjk_font(ordering, (*C.uchar)(&data[0]), C.int(len(data)))
				return
			}
		}
	}
}

// mapFile maps a large file of which little is read, or returns nil. A font stays
// mapped for the life of the process.
func mapFile(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	data, _ := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	return data
}
