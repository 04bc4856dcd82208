// Consumer is a program of another module, which prints a file as Markdown.
package main

import (
	"context"
	"log"
	"os"

	"vlmocr/output"
	"vlmocr/pipeline"
)

func main() {
	p, err := pipeline.New(pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	doc, err := p.Convert(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	markdown, err := output.Encode(doc, output.Markdown, output.Options{})
	if err != nil {
		log.Fatal(err)
	}
	os.Stdout.Write(markdown)
}
