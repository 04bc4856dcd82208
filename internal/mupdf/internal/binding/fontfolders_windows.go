package binding

import (
	"os"
	"path/filepath"
)

func fontFolders() []string {
	return []string{filepath.Join(os.Getenv("SystemRoot"), "Fonts"), filepath.Join(os.Getenv("LocalAppData"), `Microsoft\Windows\Fonts`)}
}
