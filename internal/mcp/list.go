package mcp

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"vlmocr/internal/sys/filetype"
)

// maxListed is a few thousand tokens.
const maxListed = 200

type listArgs struct {
	Folder string `json:"folder,omitempty" jsonschema:"list only this folder and those under it"`
	Name   string `json:"name,omitempty" jsonschema:"list only the paths that contain this text"`
}

// list knows documents by their extension, and skips hidden files and links to folders.
func (s *Server) list(ctx context.Context, args listArgs, _ progressFunc) (sdk.Content, error) {
	folders := s.roots.paths()
	if args.Folder != "" {
		folders = []string{args.Folder}
	}
	var lines []string
	for _, folder := range folders {
		at, err := s.roots.find(folder)
		if err != nil {
			return nil, err
		}
		start := filepath.ToSlash(at.name)
		err = fs.WalkDir(at.root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case len(lines) > maxListed:
				return fs.SkipAll
			case err != nil: // an unreadable folder doesn't hide the others
			case name != start && strings.HasPrefix(entry.Name(), "."):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case (filetype.HasDocumentExtension(name) || filetype.HasTextExtension(name)) && strings.Contains(fold(name), fold(args.Name)):
				path := filepath.Join(at.root.Name(), name)
				if file, err := s.roots.find(path); err == nil && file.info.Mode().IsRegular() {
					lines = append(lines, fmt.Sprintf("%s (%s)", path, humanize.Bytes(uint64(file.info.Size()))))
				}
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	switch {
	case len(lines) == 0:
		return text("There is no such document under " + strings.Join(folders, ", ") + "."), nil
	case len(lines) > maxListed:
		lines = append(lines[:maxListed], "There are more; give a folder or a part of a name.")
	}
	return text(strings.Join(lines, "\n")), nil
}
