package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"vlmocr/internal/job/engine"
)

// picturePixels keeps small print legible, and stays well under the few megabytes that clients accept.
const picturePixels = 1_500_000

type viewArgs struct {
	fileArgs
	Page int `json:"page" jsonschema:"the page's number, from 1"`
}

func (s *Server) view(ctx context.Context, args viewArgs, _ progressFunc) (sdk.Content, error) {
	d, err := s.open(ctx, args.fileArgs)
	if err != nil {
		return nil, err
	}
	picture := &sdk.ImageContent{}
	return picture, d.withJob(func(job engine.Job) (err error) {
		picture.Data, picture.MIMEType, err = s.engine.Picture(ctx, job, args.Page, picturePixels)
		return err
	})
}
