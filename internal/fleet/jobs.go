package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"gocloud.dev/blob"

	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/job/resume"
)

// Jobs starts and finds jobs. A job is named by its output, so two never write to the same one.
type Jobs struct {
	Temporal client.Client
	Buckets  *blob.URLMux
}

// Job is one submission, running or ended.
type Job struct {
	jobs      Jobs
	ref       jobRef
	spec      string
	runID     string
	taskQueue string
	// Running is as of when the job was found.
	Running bool
}

// memo is kept with the workflow, where it can be read without a worker.
type memo struct {
	Job jobRef `json:"job"`
	// Spec is a fingerprint.
	Spec string `json:"spec"`
}

const memoKey = "vlmocr"

func workflowID(output storage.Address) string { return "vlmocr-job-" + resume.Fingerprint(output) }

var errNoJob = errors.New("there is no job for that output; give it as it was given to submit")

// Submit starts a job, or finds that the same one is running already.
func (j Jobs) Submit(ctx context.Context, taskQueue string, spec Spec, output storage.Address) (job *Job, started bool, err error) {
	m := memo{jobRef{version, output, rand.Text()}, resume.Fingerprint(spec, taskQueue)}
	p, err := storage.Open(ctx, j.Buckets, output)
	if err != nil {
		return nil, false, err
	}
	defer p.Close()
	if err := store(ctx, p, m.Job.specKey(), spec); err != nil {
		return nil, false, fmt.Errorf("cannot write to the output: %w", err)
	}
	run, err := j.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: workflowID(output), TaskQueue: taskQueue, Memo: map[string]any{memoKey: m}, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, jobWorkflowName, m.Job)
	if err == nil {
		return &Job{j, m.Job, m.Spec, run.GetRunID(), taskQueue, true}, true, nil
	} else if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return nil, false, err
	}
	_ = p.Clear(ctx, m.Job.key(""), "") // or the next job will
	if job, err = j.Find(ctx, output); err == nil && job.spec != m.Spec {
		return nil, false, errors.New("a job with another input or other flags is writing to that output; wait for it, or cancel it")
	}
	return job, false, err
}

// Find gives an output's latest job.
func (j Jobs) Find(ctx context.Context, output storage.Address) (*Job, error) {
	described, err := j.Temporal.DescribeWorkflow(ctx, workflowID(output), "")
	if isNotFound(err) {
		return nil, errNoJob
	} else if err != nil {
		return nil, err
	}
	var m memo
	err = described.GetMemoValue(memoKey, &m)
	if err = errors.Join(checkVersion("the job", m.Job.Version), err); err != nil {
		return nil, err
	}
	running := described.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
	return &Job{j, m.Job, m.Spec, described.WorkflowExecution.RunID, described.TaskQueueName, running}, nil
}

func isNotFound(err error) bool {
	_, is := errors.AsType[*serviceerror.NotFound](err)
	return is
}

// ID is the workflow's, for Temporal's own tools.
func (j *Job) ID() string { return workflowID(j.ref.Output) }

// Cancel asks the job to end. What is finished stays, and a new job carries on from it.
func (j *Job) Cancel(ctx context.Context) error {
	if err := j.jobs.Temporal.CancelWorkflow(ctx, j.ID(), j.runID); !isNotFound(err) {
		return err
	}
	return nil // it has just ended
}

// Wait returns when the job has ended, with its results.
func (j *Job) Wait(ctx context.Context) (*Results, error) {
	err := j.jobs.Temporal.GetWorkflow(ctx, j.ID(), j.runID).Get(ctx, nil)
	cancelled := temporal.IsCanceledError(err) || temporal.IsTerminatedError(err)
	if err != nil && !cancelled {
		return nil, errors.New(causeOf(err))
	}
	return openResults(ctx, j.jobs.Buckets, j.ref, cancelled)
}

// Status is how far a running job is.
type Status struct {
	// Found is zero until the input is listed.
	Found int
	Progress
	// Usage has only the requests, the tokens and the cost.
	Usage engine.Usage
}

// queryTimeout outlasts the 5 s for which Temporal tries a worker that may be dead.
const queryTimeout = 10 * time.Second

// ErrNoWorker says that a job is waiting for one.
var ErrNoWorker = errors.New("no worker answers; the job waits until one is started with vlmocr-fleet worker")

// Status asks the job's workflows, which takes a worker.
func (j *Job) Status(ctx context.Context) (s Status, err error) {
	var found listing
	if err := j.query(ctx, j.ID(), listingQuery, &found); err != nil {
		return s, err
	}
	s.Found = found.Files
	for n := range found.lanes() {
		var p Progress
		if err := j.query(ctx, laneID(j.ref.Run, n), progressQuery, &p); err != nil && !isNotFound(err) { // it is about to start
			return s, err
		}
		s.Documents, s.Troubled, s.Pages = s.Documents+p.Documents, s.Troubled+p.Troubled, s.Pages+p.Pages
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	account, err := quota.AccountOf(ctx, j.jobs.Temporal, j.taskQueue, j.ref.Run)
	s.Usage = usageOf(account, effort{})
	return s, err
}

func (j *Job) query(ctx context.Context, id, name string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	value, err := j.jobs.Temporal.QueryWorkflow(ctx, id, "", name)
	_, noPoller := errors.AsType[*serviceerror.FailedPrecondition](err)
	_, late := errors.AsType[*serviceerror.DeadlineExceeded](err)
	if noPoller || late || errors.Is(err, context.DeadlineExceeded) {
		return ErrNoWorker
	} else if err != nil {
		return err
	}
	return value.Get(result)
}
