//go:build !linux

package mupdf

import "os"

func widenPipe(*os.File) {}
