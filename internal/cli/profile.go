package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/pkg/profile"
	"github.com/spf13/cobra"

	"vlmocr/internal/cli/hotspots"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/platform"
)

// How many functions are listed, without and with --detailed.
const briefHotspots, detailedHotspots = 10, 25

// The files that pkg/profile writes.
const cpuProfile, heapProfile = "cpu.pprof", "mem.pprof"

func newProfileCommand() *cobra.Command {
	var (
		flags    measureFlags
		detailed bool
		folder   string
	)
	cmd := &cobra.Command{
		Use:   "profile INPUT...",
		Short: "Time the stages, and list the hottest functions",
		Long: `Run vlmocr benchmark under the CPU profiler, and list the functions that took
the most time. MuPDF runs in other processes, so its time is measured
there and listed among them. --detailed also keeps CPU and heap profiles for
go tool pprof.`,
		Example: `  vlmocr profile paper.pdf --max-pages 1 --detailed
  go tool pprof -top vlmocr-profile/cpu.pprof`,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := flags.plan(cmd, args)
			if err != nil {
				return err
			}
			scratch, err := os.MkdirTemp("", "vlmocr-profile-")
			if err != nil {
				return exitError{exitNothing, err}
			}
			defer platform.RemoveTempFolder(scratch)
			if detailed {
				if err := checkWritable(filepath.Join(folder, cpuProfile)); err != nil {
					return err
				}
			}
			if err := runProfiled(c, scratch); err != nil {
				return err
			}
			flags.printResults(c)
			if c.report.Pages > 0 {
				c.runErr = cmp.Or(c.runErr, printProfile(cmd.OutOrStdout(), c.report, scratch, detailed, folder))
			}
			return c.exit()
		},
	}
	cmd.Flags().BoolVar(&detailed, "detailed", false, "keep CPU and heap profiles, and list more functions")
	cmd.Flags().StringVar(&folder, "profile-dir", "vlmocr-profile", "write the profiles of --detailed to `DIR`")
	flags.register(cmd)
	return cmd
}

// runProfiled runs the conversion, and writes the CPU and heap profiles to folder.
func runProfiled(c *conversion, folder string) error {
	// pkg/profile's signal hook would exit with 0, and it runs only one profile at a time.
	common := []func(*profile.Profile){profile.ProfilePath(folder), profile.NoShutdownHook, profile.Quiet}
	cpu := profile.Start(append(common, profile.CPUProfile)...)
	err := c.run()
	cpu.Stop()
	// The runtime has been sampling allocations at this rate since the process started.
	runtime.GC()
	profile.Start(append(common, profile.MemProfileAllocs, profile.MemProfileRate(runtime.MemProfileRate))...).Stop()
	return err
}

func printProfile(w io.Writer, r runReport, scratch string, detailed bool, folder string) error {
	spots, err := hotspots.Read(filepath.Join(scratch, cpuProfile))
	if err != nil {
		return err
	}
	for _, span := range r.Spans {
		if work, ok := strings.CutPrefix(span.Name, "mupdf "); ok {
			took := time.Duration(span.TotalMS * float64(time.Millisecond))
			spots = append(spots, hotspots.Spot{Name: "MuPDF: " + work + " (in the workers)", Own: took, Total: took})
		}
	}
	fmt.Fprintln(w)
	if !detailed {
		hotspots.Print(w, spots, briefHotspots)
		return nil
	}
	hotspots.Print(w, spots, detailedHotspots)
	fmt.Fprintln(w)
	for _, name := range []string{cpuProfile, heapProfile} {
		data, err := os.ReadFile(filepath.Join(scratch, name))
		if err == nil {
			err = atomicfile.Write(filepath.Join(folder, name), data)
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(w, "wrote", filepath.Join(folder, name))
	}
	return nil
}
