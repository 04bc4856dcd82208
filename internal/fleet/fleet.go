// Package fleet converts a folder or a bucket on many machines, with Temporal as the queue and
// the scheduler. Start with [Jobs.Submit] and [Work].
//
//	job workflow               lists the input in batches, starts the runners, and totals the usage
//	  batch runner workflow    converts one batch per run, then continues as new with the next
//	    convert activity       converts one file, or reports that it must be split
//	    long document workflow runs a read activity per page range, then a join activity
//
// Workflow histories contain only numbers and the output's address. The options, file names,
// pages and errors are in the output's state folder: see state.go. Package quota enforces the
// rate and cost limits, and package command is the command line.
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

// version is the format version of the stored state and of workflow histories.
const version = 1

// checkVersion rejects data written by a later release.
func checkVersion(what string, v int) error {
	if v <= version {
		return nil
	}
	return &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
		"%s has version %d, and this vlmocr-fleet reads up to %d; upgrade it on every machine", what, v, version)}
}

// Spec describes a job.
type Spec struct {
	Input storage.Address `json:"input"`
	// Cache is the location of the answer cache. Empty means the output's state folder.
	Cache   storage.Address `json:"cache,omitempty"`
	NoCache bool            `json:"no_cache,omitempty"`
	// Settings are convert's flags, by name.
	Settings map[string]string `json:"settings"`
}

// jobRef identifies a job, and is enough for a worker to load its state.
type jobRef struct {
	Version int             `json:"version"`
	Output  storage.Address `json:"output"`
	// Run is unique to each submission.
	Run string `json:"run"`
}

// fileRef identifies a file by its position in the listing.
type fileRef struct {
	Job   jobRef `json:"job"`
	Batch int    `json:"batch"`
	Index int    `json:"index"`
}

// split is how a long document is divided into parts.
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

// outcome is the result that an activity returns to its workflow. An empty Status means that
// the file is not finished.
type outcome struct {
	Status    document.Status           `json:"status,omitempty"`
	Pages     map[document.Status]int   `json:"pages,omitempty"`
	Routes    map[engine.Route]int      `json:"routes,omitempty"`
	Unchanged bool                      `json:"unchanged,omitempty"`
	Outdated  bool                      `json:"outdated,omitempty"`
	Omitted   map[document.Omission]int `json:"omitted,omitempty"`
	Doubts    map[document.Doubt]int    `json:"doubts,omitempty"`
	Tables    int                       `json:"tables,omitempty"`
	// HasNotes says that the summary in the file's record has some.
	HasNotes bool `json:"has_notes,omitempty"`
	// RetriesExhausted says why Temporal gave up on the file. Other errors are in the file's record.
	RetriesExhausted string     `json:"abandoned,omitempty"`
	Split            *split     `json:"split,omitempty"`
	Delta            usageDelta `json:"effort,omitzero"`
}

// usageDelta is the part of each outcome that the job accumulates, whether or not the file finished.
type usageDelta struct {
	// Stop has no Kind if the cause is unrelated to the model, such as a full disk.
	Stop *vlm.StopError `json:"stop,omitempty"`
	// These are the counters of an engine.Usage that the quota ledger doesn't track.
	Retries    int `json:"retries,omitempty"`
	Refused    int `json:"refused,omitempty"`
	CacheHits  int `json:"cache_hits,omitempty"`
	Remembered int `json:"remembered,omitempty"`
}

func (d *usageDelta) add(other usageDelta) {
	// A configuration error takes precedence in the exit code.
	if d.Stop == nil || other.Stop != nil && other.Stop.Kind == vlm.StopConfig {
		d.Stop = other.Stop
	}
	d.Retries += other.Retries
	d.Refused += other.Refused
	d.CacheHits += other.CacheHits
	d.Remembered += other.Remembered
}

func totalUsage(a quota.Account, d usageDelta) engine.Usage {
	return engine.Usage{
		Requests: a.Requests, Retries: d.Retries, Refused: d.Refused, CacheHits: d.CacheHits, Remembered: d.Remembered,
		InputTokens: a.Input, OutputTokens: a.Output, ThinkingTokens: a.Thinking, CostUSD: a.Cost.USD(), PriceKnown: !a.Unpriced,
		Unanswered: a.Unanswered, UnansweredCostUSD: a.UnansweredCost.USD(),
	}
}

// Progress counts the finished files.
type Progress struct {
	Documents int `json:"documents"`
	// Incomplete counts the documents that are degraded or failed.
	Incomplete int `json:"troubled"`
	Pages      int `json:"pages"`
}

func (p *Progress) count(o outcome) {
	if o.Status == "" {
		return
	}
	p.Documents++
	if o.Status != document.StatusOK {
		p.Incomplete++
	}
	for _, n := range o.Pages {
		p.Pages += n
	}
}

// jobResult is a finished job's stop reason, model, usage and duration.
type jobResult struct {
	Stop  *vlm.StopError `json:"stop,omitempty"`
	Model string         `json:"model,omitempty"`
	Usage engine.Usage   `json:"usage"`
	Took  time.Duration  `json:"took"`
}
