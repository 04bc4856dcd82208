//go:build unix

package binding

import (
	"os"
	"path/filepath"
)

func fontFolders() []string {
	home, _ := os.UserHomeDir()
	return []string{
		"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts",
		filepath.Join(home, ".local/share/fonts"), filepath.Join(home, ".fonts"),
	}
}
