// Command vlmocr-fleet converts a folder or a bucket on many machines. It is a separate binary
// because its dependencies would make vlmocr several times larger and slower to start.
package main

import (
	"os"

	_ "gocloud.dev/blob/azureblob"
	_ "gocloud.dev/blob/gcsblob"
	_ "gocloud.dev/blob/s3blob"

	"vlmocr/internal/cli"
	"vlmocr/internal/fleet/command"
)

func main() { os.Exit(cli.Execute(command.New())) }
