//go:build cgo

// Package onnx runs models on ONNX Runtime, a shared library that is loaded on
// first use, so that the program starts without it. Start with [Runtime.Open].
//
// Every error is one line that ends in its remedy.
package onnx

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// minMinorVersion is that of the C API which the binding is compiled against.
const minMinorVersion = 31

const remedy = "run make setup-ocr"

// ErrNotInstalled says that the library's file isn't there.
var ErrNotInstalled = errors.New("there is no ONNX Runtime")

// Device names an execution provider.
type Device string

// The devices. Auto takes CUDA if it works, and else the CPU.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// Runtime says which library runs models, and on what.
type Runtime struct {
	// Library is the path of the shared library.
	Library string
	Device  Device
}

// LibraryIn is where scripts/setup-ocr.sh puts the library, in the program's cache folder.
func LibraryIn(cacheDir string) string {
	name := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	return filepath.Join(cacheDir, "onnxruntime", name)
}

// loading guards the binding's globals: a process has one library, the first that loads.
var loading sync.Mutex

// Installed checks that the library's file is there, without loading it.
func (r Runtime) Installed() error {
	if info, err := os.Stat(r.Library); err != nil || info.IsDir() {
		return fmt.Errorf("%w at %s; %s", ErrNotInstalled, cmp.Or(r.Library, "any known path"), remedy)
	}
	return nil
}

// Load loads the library if need be, and gives its version.
func (r Runtime) Load() (version string, err error) {
	if err := r.Installed(); err != nil {
		return "", err
	}
	loading.Lock()
	defer loading.Unlock()
	if ort.IsInitialized() {
		return ort.GetVersion(), nil
	}
	// The makers' builds otherwise report to Microsoft, from the moment they start.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", err
	}
	// A bare name would be looked up among the system's libraries.
	path, err := filepath.Abs(r.Library)
	if err == nil {
		err = checkWhole(path)
	}
	if err == nil {
		version, err = libraryVersion(path)
	}
	if err == nil && !isSupported(version) {
		return "", fmt.Errorf("ONNX Runtime at %s is version %s, and 1.%d or later is needed; %s", path, version, minMinorVersion, remedy)
	}
	if err == nil {
		ort.SetSharedLibraryPath(path)
		err = ort.InitializeEnvironment(ort.WithLogLevelFatal())
	}
	if err != nil {
		return "", fmt.Errorf("ONNX Runtime at %s does not load (%s); %s", path, brief(err), remedy)
	}
	return version, nil
}

func isSupported(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && major == 1 && minor >= minMinorVersion
}

// checkWhole refuses a library that is cut short, on which the system's loader
// would end the process with a bus error.
func checkWhole(path string) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	damaged := errors.New("the file is damaged")
	file, err := elf.Open(path)
	if err != nil {
		return damaged
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Filesz == 0 {
			continue
		}
		if _, err := segment.ReadAt(make([]byte, 1), int64(segment.Filesz)-1); err != nil {
			return damaged
		}
	}
	return nil
}

// brief keeps the end of the runtime's messages, which begin with its source paths.
func brief(err error) string {
	const maxRunes = 160
	text := []rune(strings.Join(strings.Fields(err.Error()), " "))
	if len(text) > maxRunes {
		return "..." + string(text[len(text)-maxRunes:])
	}
	return string(text)
}
