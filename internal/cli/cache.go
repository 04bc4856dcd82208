package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/provider/cache"
)

// cacheFlags set the cache's location and size limit.
type cacheFlags struct {
	dir  string
	size byteSize
}

func (f *cacheFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.dir, "cache-dir", "", "keep the model's answers in `DIR` (default: vlmocr in your cache folder)")
	f.size = provider.DefaultCacheSize
	flags.Var(&f.size, "cache-size", "limit the cache to `SIZE`; 0 means no limit")
}

// folder returns the cache folder, or "" if --cache-dir is unset and the user has no home.
func (f *cacheFlags) folder() string {
	if base, err := os.UserCacheDir(); f.dir == "" && err == nil {
		return filepath.Join(base, "vlmocr")
	}
	return f.dir
}

func newCacheCommand() *cobra.Command {
	var (
		flags  cacheFlags
		config string
		days   int
	)
	// action returns a RunE function that runs work on the cache folder, and then prints what remains.
	action := func(work func(dir string, limit int64) (removed cache.Size, err error)) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			if _, err := applySettings(cmd.Flags(), config); err != nil {
				return err
			}
			dir := flags.folder()
			switch {
			case dir == "":
				return errors.New("you have no cache folder; name one with --cache-dir")
			case days < 0:
				return errors.New("--unused-days can't be negative")
			}
			if work != nil {
				removed, err := work(dir, int64(flags.size))
				if err != nil {
					return exitError{exitNothing, err}
				}
				fmt.Fprintln(cmd.OutOrStdout(), "removed", describeSize(removed))
			}
			size, err := cache.Measure(dir)
			if err != nil {
				return exitError{exitNothing, err}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s holds %s\n", dir, describeSize(size))
			if pending := provider.PendingBatches(dir); pending != "" {
				fmt.Fprintln(cmd.OutOrStdout(), pending)
			}
			return nil
		}
	}
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show, prune or clear the cache of model answers",
		Example: `  vlmocr cache
  vlmocr cache prune --cache-size 200MB --unused-days 90
  vlmocr cache clear`,
		Args: cobra.NoArgs,
		RunE: action(nil),
	}
	flags.register(cmd.PersistentFlags())
	registerConfig(cmd.PersistentFlags(), &config)
	prune := &cobra.Command{
		Use:   "prune",
		Short: "Remove the least recently used answers until the cache fits --cache-size",
		Args:  cobra.NoArgs,
		RunE: action(func(dir string, limit int64) (cache.Size, error) {
			return cache.Prune(dir, limit, time.Duration(days)*24*time.Hour)
		}),
	}
	prune.Flags().IntVar(&days, "unused-days", 0, "also remove answers that have not been used for `N` days")
	cmd.AddCommand(prune, &cobra.Command{
		Use:   "clear",
		Short: "Remove all cached answers",
		Args:  cobra.NoArgs,
		RunE:  action(func(dir string, _ int64) (cache.Size, error) { return cache.Clear(dir) }),
	})
	return cmd
}

func describeSize(s cache.Size) string {
	text := plural(s.Entries, "answer") + ", " + humanize.IBytes(uint64(s.Bytes))
	if s.Unread > 0 {
		text += fmt.Sprintf(" (%d from a batch, not used yet)", s.Unread)
	}
	return text
}
