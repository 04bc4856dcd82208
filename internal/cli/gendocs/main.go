// Gendocs prints docs/commands.md or, with -man DIR, writes the man pages. Both are generated
// from the commands' help.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"vlmocr/internal/cli"
	"vlmocr/internal/fleet/command"
)

func main() {
	folder := flag.String("man", "", "write man pages to this folder")
	flag.Parse()
	if *folder == "" {
		fmt.Print(reference())
		return
	}
	for _, root := range roots() {
		root.DisableAutoGenTag = true
		header := &doc.GenManHeader{Section: "1", Source: "vlmocr " + cli.Release, Manual: "vlmocr"}
		if err := doc.GenManTree(root, header, *folder); err != nil {
			log.Fatal(err)
		}
	}
}

func roots() []*cobra.Command { return []*cobra.Command{cli.NewRootCommand(), command.New()} }

func reference() string {
	var out strings.Builder
	out.WriteString("# Commands\n\nThis page is generated from `--help` by `make docs`.\n")
	var convert *cobra.Command
	var describe func(cmd *cobra.Command)
	describe = func(cmd *cobra.Command) {
		fmt.Fprintf(&out, "\n## %s\n\n```text\n", cmd.CommandPath())
		for _, part := range []string{cmd.UseLine(), cmd.Short, cmd.Long, cmd.Example} {
			if part != "" && (part != cmd.Short || cmd.Long == "") {
				out.WriteString(part + "\n\n")
			}
		}
		if cmd.CommandPath() == "vlmocr convert" {
			convert = cmd
		}
		out.WriteString(flagsOf(cmd, convert) + "\n```\n")
		for _, sub := range cmd.Commands() {
			describe(sub)
		}
	}
	cobra.EnableCommandSorting = false // convert comes first
	for _, root := range roots() {
		describe(root)
	}
	return strings.ReplaceAll(out.String(), "\n\n\n```", "\n```")
}

// flagsOf lists a command's flags. If it takes all of convert's, those are omitted.
func flagsOf(cmd, convert *cobra.Command) string {
	if !cmd.HasAvailableLocalFlags() {
		return ""
	}
	if cmd == convert || cmd.Parent() != convert.Parent() || cmd.Flags().Lookup("recognizer") == nil {
		return cli.FlagUsages(cmd)
	}
	return cli.FlagUsages(withoutSharedFlags(cmd, convert)) + "\n\nIt also takes the flags of vlmocr convert."
}

func withoutSharedFlags(cmd, other *cobra.Command) *cobra.Command {
	rest := &cobra.Command{}
	rest.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if same := other.Flags().Lookup(f.Name); same == nil || same.Usage != f.Usage || same.DefValue != f.DefValue {
			rest.Flags().AddFlag(f)
		}
	})
	return rest
}
