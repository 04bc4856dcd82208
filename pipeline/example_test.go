package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"vlmocr/output"
	"vlmocr/pipeline"
	"vlmocr/profiling"
)

func Example() {
	pages, err := pipeline.ParsePages("2")
	if err != nil {
		log.Fatal(err)
	}
	// To have scans read too, add Model: pipeline.ModelOptions{LookupKey: os.Getenv}.
	p, err := pipeline.New(pipeline.Options{Pages: pages})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	doc, err := p.Convert(context.Background(), "../examples/sample.pdf")
	if err != nil {
		log.Fatal(err)
	}
	markdown, err := output.Encode(doc, output.Markdown, output.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("page %d is %s\n%s", doc.Pages[0].Number, doc.Pages[0].Status, markdown)
	// Output:
	// page 2 is ok
	// ## 2.1 Spending
	//
	// Spending rose in each quarter, as the works could only begin once the winter storms had passed.
	//
	// Q1 Q2 Q3 Q4
	//
	// Figure 1: Spending by quarter
	//
	// The full accounts are on [the harbour's web site](https://example.org/accounts), and anyone may ask for a printed copy.
}

func ExamplePipeline_Recorder() {
	p, err := pipeline.New(pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	ctx := p.Recorder().Context(context.Background())
	end := profiling.Span(ctx, "index")
	// Work of your own goes here.
	end()

	report := p.Recorder().Report()
	fmt.Println(len(report.Stages), "stages;", report.Spans[0].Name, "ran", report.Spans[0].Calls, "time")
	// Output: 8 stages; index ran 1 time
}
