// Package fleet converts a folder or a bucket on many machines, with Temporal as the
// queue and the scheduler. Start with [Jobs.Submit] and [Work].
//
//	job workflow        lists the input into batches, starts the lanes, and sums up
//	  lane workflow     one batch a run, then continues as new with its next
//	    convert         one file, whole; or says that it is long
//	    long workflow   a read for each range of pages, then a join
//
// Histories hold only numbers and the output's address. The options, the files' names,
// the pages and what went wrong with them are in the output's state folder: see
// state.go. Package meter holds the limits, and package command is the command line.
package fleet

import (
	"fmt"
	"time"

	"vlmocr/document"
	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/engine"
	"vlmocr/vlm"
)

// version is that of all that is stored, and of what histories hold.
const version = 1

// checkVersion refuses what a later release made.
func checkVersion(what string, v int) error {
	if v <= version {
		return nil
	}
	return &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
		"%s has version %d, and this vlmocr-fleet reads up to %d; upgrade it on every machine", what, v, version)}
}

// Spec is what a job is to do.
type Spec struct {
	Input storage.Address `json:"input"`
	// Cache is where the answers are. It is empty for the output's state folder.
	Cache   storage.Address `json:"cache,omitempty"`
	NoCache bool            `json:"no_cache,omitempty"`
	// Settings are convert's flags, by name.
	Settings map[string]string `json:"settings"`
}

// jobRef leads a worker to all that there is to know of a job.
type jobRef struct {
	Version int             `json:"version"`
	Output  storage.Address `json:"output"`
	// Run is new with each submission.
	Run string `json:"run"`
}

// fileRef is a file, by its place in the listing.
type fileRef struct {
	Job   jobRef `json:"job"`
	Batch int    `json:"batch"`
	Index int    `json:"index"`
}

// split is how a long document is cut.
type split struct {
	Parts     int `json:"parts"`
	PartPages int `json:"part_pages"`
}

// partRef is one part of a long document or, without Part, all of them.
type partRef struct {
	File  fileRef `json:"file"`
	Split split   `json:"split"`
	Part  int     `json:"part,omitempty"`
}

// outcome is what an activity tells its workflow. With no Status, the file is not finished.
type outcome struct {
	Status    document.Status         `json:"status,omitempty"`
	Pages     map[document.Status]int `json:"pages,omitempty"`
	Routes    map[engine.Route]int    `json:"routes,omitempty"`
	Unchanged bool                    `json:"unchanged,omitempty"`
	// Abandoned says why Temporal gave up on the file. Any other cause is in its record.
	Abandoned string `json:"abandoned,omitempty"`
	Split     *split `json:"split,omitempty"`
	Effort    effort `json:"effort,omitzero"`
}

// effort is what a job keeps of each outcome, finished or not.
type effort struct {
	// Stop has no Kind if its cause is not the model's, such as a full disk.
	Stop *vlm.StopError `json:"stop,omitempty"`
	// These are the counts of a engine.Usage that involve no money.
	Retries    int `json:"retries,omitempty"`
	Refused    int `json:"refused,omitempty"`
	CacheHits  int `json:"cache_hits,omitempty"`
	Remembered int `json:"remembered,omitempty"`
}

func (e *effort) add(other effort) {
	// A mistake in the set-up comes first among the exit codes.
	if e.Stop == nil || other.Stop != nil && other.Stop.Kind == vlm.StopConfig {
		e.Stop = other.Stop
	}
	e.Retries += other.Retries
	e.Refused += other.Refused
	e.CacheHits += other.CacheHits
	e.Remembered += other.Remembered
}

func usageOf(a quota.Account, e effort) engine.Usage {
	return engine.Usage{
		Requests: a.Requests, Retries: e.Retries, Refused: e.Refused, CacheHits: e.CacheHits, Remembered: e.Remembered,
		InputTokens: a.Input, OutputTokens: a.Output, ThinkingTokens: a.Thinking, CostUSD: a.Cost.USD(), PriceKnown: !a.Unpriced,
		Unanswered: a.Unanswered, UnansweredCostUSD: a.Forfeited.USD(),
	}
}

// Progress counts the files that have ended.
type Progress struct {
	Documents int `json:"documents"`
	// Troubled are those of them that are degraded or failed.
	Troubled int `json:"troubled"`
	Pages    int `json:"pages"`
}

func (p *Progress) count(o outcome) {
	if o.Status == "" {
		return
	}
	p.Documents++
	if o.Status != document.StatusOK {
		p.Troubled++
	}
	for _, n := range o.Pages {
		p.Pages += n
	}
}

// ending is how a job ended.
type ending struct {
	Stop  *vlm.StopError `json:"stop,omitempty"`
	Model string         `json:"model,omitempty"`
	Usage engine.Usage   `json:"usage"`
	Took  time.Duration  `json:"took"`
}
