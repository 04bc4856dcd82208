// Command vlmocr turns documents into Markdown and JSON.
package main

import (
	"os"

	"vlmocr/internal/cli"
)

func main() { os.Exit(cli.Main()) }
