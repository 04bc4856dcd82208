//go:build cgo

// Package onnx runs models with ONNX Runtime. The shared library is loaded on first use, so
// the program starts without it. Start with [Runtime.Open].
//
// Every error is one line that ends with a remedy.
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

// minMinorVersion is the version of the C API that the binding is compiled against.
const minMinorVersion = 31

// ErrNotInstalled means that the library file does not exist.
var ErrNotInstalled = errors.New("there is no ONNX Runtime")

// Device names an execution provider.
type Device string

// The devices. Auto uses CUDA if it works, and falls back to the CPU.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// Runtime selects the library and the device that run models.
type Runtime struct {
	// Library is the path of the shared library.
	Library string
	Device  Device
}

// LibraryIn returns the path in the program's cache folder where scripts/setup-ocr.sh installs
// the library.
func LibraryIn(cacheDir string) string {
	name := "libonnxruntime.so"
	switch runtime.GOOS {
	case "darwin":
		name = "libonnxruntime.dylib"
	case "windows":
		name = "onnxruntime.dll"
	}
	return filepath.Join(cacheDir, "onnxruntime", name)
}

// loadMu guards loaded and the binding's globals. A process has one library: the first that loads.
var (
	loadMu sync.Mutex
	loaded library
)

// Installed checks that the library file exists, without loading it.
func (r Runtime) Installed() error {
	if info, err := os.Stat(r.Library); err != nil || info.IsDir() {
		return fmt.Errorf("%w at %s; %s", ErrNotInstalled, cmp.Or(r.Library, "any known path"), Remedy)
	}
	return nil
}

// Load loads the library if it isn't loaded yet, and returns its version.
func (r Runtime) Load() (version string, err error) {
	if err := r.Installed(); err != nil {
		return "", err
	}
	loadMu.Lock()
	defer loadMu.Unlock()
	if ort.IsInitialized() {
		return ort.GetVersion(), nil
	}
	// Official builds otherwise send telemetry to Microsoft as soon as they start.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", err
	}
	// A bare name would be looked up among the system's libraries.
	path, err := filepath.Abs(r.Library)
	if err == nil {
		err = checkNotTruncated(path)
	}
	if err == nil {
		loaded, err = openLibrary(path)
	}
	if err == nil {
		if version = loaded.version(); !isSupported(version) {
			return "", fmt.Errorf("ONNX Runtime at %s is version %s, and 1.%d or later is needed; %s", path, version, minMinorVersion, Remedy)
		}
		ort.SetSharedLibraryPath(path)
		err = ort.InitializeEnvironment(ort.WithLogLevelFatal())
	}
	if err != nil {
		return "", fmt.Errorf("ONNX Runtime at %s does not load (%s); %s", path, shortMessage(err), Remedy)
	}
	return version, nil
}

func isSupported(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && major == 1 && minor >= minMinorVersion
}

// checkNotTruncated rejects a truncated library, which would crash the dynamic loader with a bus error.
func checkNotTruncated(path string) error {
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

// shortMessage keeps the end of an ONNX Runtime error, because the start is source file paths.
func shortMessage(err error) string {
	const maxRunes = 160
	text := []rune(strings.Join(strings.Fields(err.Error()), " "))
	if len(text) > maxRunes {
		return "..." + string(text[len(text)-maxRunes:])
	}
	return string(text)
}
