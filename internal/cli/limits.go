package cli

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"vlmocr/input"
)

func registerLimits(flags *pflag.FlagSet, l *input.Limits) {
	*l = l.WithDefaults()
	flags.Var((*byteSize)(&l.WorkerMemory), "worker-memory", "give up on a page if a worker's memory exceeds `SIZE`")
	flags.Var((*byteSize)(&l.FileBytes), "file-size-limit", "reject a file larger than `SIZE`")
	flags.IntVar(&l.Pages, "page-limit", l.Pages, "reject a document with more than `N` pages")
	flags.Int64Var(&l.Pixels, "pixel-limit", l.Pixels, "reject a page with an image of more than `N` pixels")
	flags.IntVar(&l.Objects, "object-limit", l.Objects, "reject a page that draws more than `N` glyphs and shapes")
}

// byteSize is a flag that takes sizes such as 500MB and 2GiB.
type byteSize int64

func (s *byteSize) Type() string   { return "size" }
func (s *byteSize) String() string { return humanize.IBytes(uint64(*s)) }

func (s *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes >= math.MaxInt64 {
		return errors.New("give a size such as 500MB or 2GiB")
	}
	*s = byteSize(bytes)
	return nil
}
