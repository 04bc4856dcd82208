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

// The names are kept in histories.
const (
	jobWorkflowName  = "vlmocr.job"
	laneWorkflowName = "vlmocr.lane"
	longWorkflowName = "vlmocr.long-document"
	listActivity     = "vlmocr.list"
	convertActivity  = "vlmocr.convert"
	readActivity     = "vlmocr.read-part"
	joinActivity     = "vlmocr.join"
	noteActivity     = "vlmocr.note-batch"
	endActivity      = "vlmocr.end"
	listingQuery     = "listing"
	progressQuery    = "progress"
)

// No history grows with the job. Temporal warns at 10,240 events and ends a workflow at
// 51,200, and allows 2,000 activities and 2,000 children pending in one.
const (
	// maxLanes and batchFiles keep 8,000 files queued, enough for some hundreds of workers.
	maxLanes   = 32
	batchFiles = 250
	// partPages is a minute or two of local OCR, and as much as a dead worker loses of a document.
	partPages = 32
	// maxParts makes the parts of a huge document longer.
	maxParts = 1000
)

const (
	// heartbeatTimeout is how soon a dead worker's files go to another.
	heartbeatTimeout = 20 * time.Second
	// activityTimeout ends an activity whose worker lives and whose storage hangs. It is
	// long because a low --rpm can make any file slow.
	activityTimeout = 24 * time.Hour
	// bookkeepingTimeout bounds the write of one small file.
	bookkeepingTimeout = time.Minute
	// maxAttempts, with the pauses of retries, rides out eight minutes without the storage.
	maxAttempts = 6
)

var retries = &temporal.RetryPolicy{
	InitialInterval: 2 * time.Second, BackoffCoefficient: 4, MaximumInterval: 5 * time.Minute, MaximumAttempts: maxAttempts,
}

func execute(ctx workflow.Context, activity string, arg, result any) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: activityTimeout, HeartbeatTimeout: heartbeatTimeout, RetryPolicy: retries, WaitForCancellation: true,
		// Or the worker that runs the lane would be served first.
		DisableEagerExecution: true,
	})
	return workflow.ExecuteActivity(ctx, activity, arg).Get(ctx, result)
}

// keepBooks runs a local activity, which doesn't queue behind the files, even after a cancellation.
func keepBooks(ctx workflow.Context, activity string, args ...any) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: bookkeepingTimeout, RetryPolicy: retries})
	return workflow.ExecuteLocalActivity(ctx, activity, args...).Get(ctx, nil)
}

func child(ctx workflow.Context, id, name string, arg, result any) error {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: id, WaitForCancellation: true, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_TERMINATE,
	})
	return workflow.ExecuteChildWorkflow(ctx, name, arg).Get(ctx, result)
}

// together runs n tasks side by side, and waits for all.
func together(ctx workflow.Context, n int, task func(ctx workflow.Context, i int)) {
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
func (l listing) lanes() int   { return min(l.batches(), maxLanes) }

func laneID(run string, n int) string { return fmt.Sprintf("vlmocr-%s-lane-%d", run, n) }

func jobWorkflow(ctx workflow.Context, job jobRef) error {
	if err := checkVersion("the job", job.Version); err != nil {
		return err
	}
	start := workflow.Now(ctx)
	var (
		found listing
		total effort
	)
	if err := workflow.SetQueryHandler(ctx, listingQuery, func() (listing, error) { return found, nil }); err != nil {
		return err
	}
	if err := execute(ctx, listActivity, job, &found); err != nil && ctx.Err() == nil {
		return errors.New(causeOf(err))
	}
	together(ctx, found.lanes(), func(ctx workflow.Context, n int) {
		var spent effort
		err := child(ctx, laneID(job.Run, n), laneWorkflowName, lane{Job: job, Listing: found, Batch: n, Step: found.lanes()}, &spent)
		if err != nil && ctx.Err() == nil {
			spent.Stop = &vlm.StopError{Message: causeOf(err)}
		}
		total.add(spent)
	})
	if err := keepBooks(ctx, endActivity, job, total, workflow.Now(ctx).Sub(start)); err != nil {
		return errors.New(causeOf(err))
	}
	return ctx.Err()
}

// lane converts every Step-th batch, from Batch on.
type lane struct {
	Job      jobRef   `json:"job"`
	Listing  listing  `json:"listing"`
	Batch    int      `json:"batch"`
	Step     int      `json:"step"`
	Progress Progress `json:"progress"`
	Effort   effort   `json:"effort"`
}

// laneWorkflow cancels nothing after a stop, as that would throw away answers that are
// paid for. A worker that has met one turns the job's other files away at once.
func laneWorkflow(ctx workflow.Context, l lane) (effort, error) {
	if err := checkVersion("the job", l.Job.Version); err != nil {
		return effort{}, err
	}
	if err := workflow.SetQueryHandler(ctx, progressQuery, func() (Progress, error) { return l.Progress, nil }); err != nil {
		return effort{}, err
	}
	outcomes := make([]outcome, min(l.Listing.BatchFiles, l.Listing.Files-l.Batch*l.Listing.BatchFiles))
	together(ctx, len(outcomes), func(ctx workflow.Context, i int) {
		file := fileRef{l.Job, l.Batch, i}
		o := attempt(ctx, convertActivity, file)
		if o.Split != nil {
			l.Effort.add(o.Effort)
			parts := partRef{File: file, Split: *o.Split}
			o = outcome{}
			if err := child(ctx, fmt.Sprintf("vlmocr-%s-file-%d-%d", l.Job.Run, l.Batch, i), longWorkflowName, parts, &o); err != nil {
				o = abandoned(ctx, err)
			}
		}
		outcomes[i] = o
		l.Effort.add(o.Effort)
		l.Progress.count(o)
	})
	if err := keepBooks(ctx, noteActivity, l.Job, l.Batch, outcomes); err != nil {
		l.Effort.add(effort{Stop: &vlm.StopError{Message: causeOf(err)}})
	}
	if l.Batch += l.Step; l.Batch >= l.Listing.batches() || l.Effort.Stop != nil || ctx.Err() != nil {
		return l.Effort, nil
	}
	return effort{}, workflow.NewContinueAsNewError(ctx, laneWorkflowName, l)
}

func longWorkflow(ctx workflow.Context, parts partRef) (outcome, error) {
	var whole outcome
	together(ctx, parts.Split.Parts, func(ctx workflow.Context, n int) {
		o := attempt(ctx, readActivity, partRef{parts.File, parts.Split, n})
		whole.Effort.add(o.Effort)
		if o.Abandoned != "" {
			whole.Status, whole.Abandoned = o.Status, o.Abandoned
		}
	})
	if whole.Status != "" || whole.Effort.Stop != nil || ctx.Err() != nil {
		return whole, nil
	}
	joined := attempt(ctx, joinActivity, parts)
	joined.Effort.add(whole.Effort)
	return joined, nil
}

// attempt runs an activity on a file, which costs only that file if it fails.
func attempt(ctx workflow.Context, activity string, arg any) (o outcome) {
	if err := execute(ctx, activity, arg, &o); err != nil {
		return abandoned(ctx, err)
	}
	return o
}

func abandoned(ctx workflow.Context, err error) outcome {
	if ctx.Err() != nil {
		return outcome{}
	}
	return outcome{Status: document.StatusFailed, Abandoned: fmt.Sprintf("gave up after %d attempts: %s", maxAttempts, causeOf(err))}
}

// causeOf leaves out Temporal's wrapping.
func causeOf(err error) string {
	if timeout, ok := errors.AsType[*temporal.TimeoutError](err); ok && timeout.TimeoutType() == enums.TIMEOUT_TYPE_HEARTBEAT {
		return "its worker died or was cut off; if other files passed, try this one with vlmocr convert"
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	return err.Error()
}
