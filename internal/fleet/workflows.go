package fleet

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"vlmocr/document"
	"vlmocr/vlm"
)

// These names are stored in workflow histories, and must not change.
const (
	jobWorkflowName          = "vlmocr.job"
	runnerWorkflowName       = "vlmocr.lane"
	longDocumentWorkflowName = "vlmocr.long-document"
	listActivity             = "vlmocr.list"
	convertActivity          = "vlmocr.convert"
	readActivity             = "vlmocr.read-part"
	joinActivity             = "vlmocr.join"
	saveOutcomesActivity     = "vlmocr.note-batch"
	endActivity              = "vlmocr.end"
	listingQuery             = "listing"
	progressQuery            = "progress"
)

// These limits keep every history's size independent of the job's. Temporal warns at 10,240
// events, terminates a workflow at 51,200, and allows 2,000 pending activities and 2,000
// pending children per workflow.
const (
	// maxRunners and batchFiles keep 8,000 files queued, enough for some hundreds of workers.
	maxRunners = 32
	batchFiles = 250
	// partPages is a minute or two of local OCR, and the most work on a document that a dead
	// worker can lose.
	partPages = 32
	// maxParts limits the number of parts. A larger document gets longer parts.
	maxParts = 1000
)

const (
	// heartbeatTimeout is how soon a dead worker's files are reassigned.
	heartbeatTimeout = 20 * time.Second
	// activityTimeout ends an activity whose worker is alive but whose storage hangs. It is
	// long because a low --rpm can make any file slow.
	activityTimeout = 24 * time.Hour
	// bookkeepingTimeout bounds the write of one small file.
	bookkeepingTimeout = time.Minute
	// maxAttempts, with retryPolicy's backoff, survives an eight-minute storage outage.
	maxAttempts = 6
)

var retryPolicy = &temporal.RetryPolicy{
	InitialInterval: 2 * time.Second, BackoffCoefficient: 4, MaximumInterval: 5 * time.Minute, MaximumAttempts: maxAttempts,
}

func executeActivity(ctx workflow.Context, activity string, arg, result any) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: activityTimeout, HeartbeatTimeout: heartbeatTimeout, RetryPolicy: retryPolicy, WaitForCancellation: true,
		// Eager execution would favour the worker that runs the workflow.
		DisableEagerExecution: true,
	})
	return workflow.ExecuteActivity(ctx, activity, arg).Get(ctx, result)
}

// executeLocal runs a bookkeeping step as a local activity, so that it doesn't queue behind
// the files. It runs even after a cancellation.
func executeLocal(ctx workflow.Context, activity string, args ...any) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: bookkeepingTimeout, RetryPolicy: retryPolicy})
	return workflow.ExecuteLocalActivity(ctx, activity, args...).Get(ctx, nil)
}

func executeChild(ctx workflow.Context, id, name string, arg, result any) error {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: id, WaitForCancellation: true, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_TERMINATE,
	})
	return workflow.ExecuteChildWorkflow(ctx, name, arg).Get(ctx, result)
}

// parallel runs n tasks concurrently, and waits for all of them.
func parallel(ctx workflow.Context, n int, task func(ctx workflow.Context, i int)) {
	tasks := workflow.NewWaitGroup(ctx)
	for i := range n {
		tasks.Go(ctx, func(ctx workflow.Context) { task(ctx, i) })
	}
	tasks.Wait(ctx)
}

// listing is the size of a job's input.
type listing struct {
	Files      int `json:"files"`
	BatchFiles int `json:"batch_files"`
}

func (l listing) batches() int { return (l.Files + l.BatchFiles - 1) / max(1, l.BatchFiles) }
func (l listing) runners() int { return min(l.batches(), maxRunners) }

func runnerID(run string, n int) string { return fmt.Sprintf("vlmocr-%s-lane-%d", run, n) }

func jobWorkflow(ctx workflow.Context, job jobRef) error {
	if err := checkVersion("the job", job.Version); err != nil {
		return err
	}
	start := workflow.Now(ctx)
	var (
		found listing
		total usageDelta
	)
	if err := workflow.SetQueryHandler(ctx, listingQuery, func() (listing, error) { return found, nil }); err != nil {
		return err
	}
	if err := executeActivity(ctx, listActivity, job, &found); err != nil && ctx.Err() == nil {
		return errors.New(causeOf(err))
	}
	parallel(ctx, found.runners(), func(ctx workflow.Context, n int) {
		var delta usageDelta
		err := executeChild(ctx, runnerID(job.Run, n), runnerWorkflowName, batchRunner{Job: job, Listing: found, Batch: n, Step: found.runners()}, &delta)
		if err != nil && ctx.Err() == nil {
			delta.Stop = &vlm.StopError{Message: causeOf(err)}
		}
		total.add(delta)
	})
	if err := executeLocal(ctx, endActivity, job, total, workflow.Now(ctx).Sub(start)); err != nil {
		return errors.New(causeOf(err))
	}
	return ctx.Err()
}

// batchRunner is the state of a workflow that converts every Step-th batch, starting at Batch.
// Its stored workflow type and IDs use the name "lane".
type batchRunner struct {
	Job      jobRef     `json:"job"`
	Listing  listing    `json:"listing"`
	Batch    int        `json:"batch"`
	Step     int        `json:"step"`
	Progress Progress   `json:"progress"`
	Delta    usageDelta `json:"effort"`
}

// runnerWorkflow cancels no activities after a stop, because that would discard paid answers.
// Instead, a worker that has seen a stop returns the job's other files immediately.
func runnerWorkflow(ctx workflow.Context, r batchRunner) (usageDelta, error) {
	if err := checkVersion("the job", r.Job.Version); err != nil {
		return usageDelta{}, err
	}
	if err := workflow.SetQueryHandler(ctx, progressQuery, func() (Progress, error) { return r.Progress, nil }); err != nil {
		return usageDelta{}, err
	}
	outcomes := make([]outcome, min(r.Listing.BatchFiles, r.Listing.Files-r.Batch*r.Listing.BatchFiles))
	parallel(ctx, len(outcomes), func(ctx workflow.Context, i int) {
		file := fileRef{r.Job, r.Batch, i}
		o := runOnFile(ctx, convertActivity, file)
		if o.Split != nil {
			r.Delta.add(o.Delta)
			parts := partRef{File: file, Split: *o.Split}
			o = outcome{}
			if err := executeChild(ctx, fmt.Sprintf("vlmocr-%s-file-%d-%d", r.Job.Run, r.Batch, i), longDocumentWorkflowName, parts, &o); err != nil {
				o = failedOutcome(ctx, err)
			}
		}
		outcomes[i] = o
		r.Delta.add(o.Delta)
		r.Progress.count(o)
	})
	if err := executeLocal(ctx, saveOutcomesActivity, r.Job, r.Batch, outcomes); err != nil {
		r.Delta.add(usageDelta{Stop: &vlm.StopError{Message: causeOf(err)}})
	}
	if r.Batch += r.Step; r.Batch >= r.Listing.batches() || r.Delta.Stop != nil || ctx.Err() != nil {
		return r.Delta, nil
	}
	return usageDelta{}, workflow.NewContinueAsNewError(ctx, runnerWorkflowName, r)
}

func longDocumentWorkflow(ctx workflow.Context, parts partRef) (outcome, error) {
	var total outcome
	parallel(ctx, parts.Split.Parts, func(ctx workflow.Context, n int) {
		o := runOnFile(ctx, readActivity, partRef{parts.File, parts.Split, n})
		total.Delta.add(o.Delta)
		if o.RetriesExhausted != "" {
			total.Status, total.RetriesExhausted = o.Status, o.RetriesExhausted
		}
	})
	if total.Status != "" || total.Delta.Stop != nil || ctx.Err() != nil {
		return total, nil
	}
	joined := runOnFile(ctx, joinActivity, parts)
	joined.Delta.add(total.Delta)
	return joined, nil
}

// runOnFile runs an activity on a file. If the activity fails, only that file fails.
func runOnFile(ctx workflow.Context, activity string, arg any) (o outcome) {
	if err := executeActivity(ctx, activity, arg, &o); err != nil {
		return failedOutcome(ctx, err)
	}
	return o
}

func failedOutcome(ctx workflow.Context, err error) outcome {
	if ctx.Err() != nil {
		return outcome{}
	}
	return outcome{Status: document.StatusFailed, RetriesExhausted: fmt.Sprintf("gave up after %d attempts: %s", maxAttempts, causeOf(err))}
}

// causeOf returns an error's message without Temporal's wrapping.
func causeOf(err error) string {
	if timeout, ok := errors.AsType[*temporal.TimeoutError](err); ok && timeout.TimeoutType() == enums.TIMEOUT_TYPE_HEARTBEAT {
		return "its worker died or lost its connection; if other files succeeded, try this one with vlmocr convert"
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	return err.Error()
}
