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

// Jobs starts and finds jobs. A job is identified by its output, so two never write to the same one.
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
	// Running is the job's state when it was found.
	Running bool
}

// memo is the workflow's Temporal memo, which can be read without a worker.
type memo struct {
	Job jobRef `json:"job"`
	// Spec is the fingerprint of the job's Spec and task queue.
	Spec string `json:"spec"`
}

const memoKey = "vlmocr"

func workflowID(output storage.Address) string { return "vlmocr-job-" + resume.Fingerprint(output) }

var errNoJob = errors.New("there is no job for that output; give it as it was given to submit")

// Submit starts a job, or returns the identical job if it is already running.
func (j Jobs) Submit(ctx context.Context, taskQueue string, spec Spec, output storage.Address) (job *Job, started bool, err error) {
	m := memo{jobRef{version, output, rand.Text()}, resume.Fingerprint(spec, taskQueue)}
	p, err := storage.Open(ctx, j.Buckets, output)
	if err != nil {
		return nil, false, err
	}
	defer p.Close()
	if err := save(ctx, p, m.Job.specKey(), spec); err != nil {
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
	_ = p.Clear(ctx, m.Job.key(""), "") // if this fails, the next job cleans up
	if job, err = j.Find(ctx, output); err == nil && job.spec != m.Spec {
		return nil, false, errors.New("a job with another input or other flags is writing to that output; wait for it, or cancel it")
	}
	return job, false, err
}

// Find returns the latest job for an output.
func (j Jobs) Find(ctx context.Context, output storage.Address) (*Job, error) {
	description, err := j.Temporal.DescribeWorkflow(ctx, workflowID(output), "")
	if isNotFound(err) {
		return nil, errNoJob
	} else if err != nil {
		return nil, err
	}
	var m memo
	err = description.GetMemoValue(memoKey, &m)
	if err = errors.Join(checkVersion("the job", m.Job.Version), err); err != nil {
		return nil, err
	}
	running := description.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
	return &Job{j, m.Job, m.Spec, description.WorkflowExecution.RunID, description.TaskQueueName, running}, nil
}

func isNotFound(err error) bool {
	_, is := errors.AsType[*serviceerror.NotFound](err)
	return is
}

// ID returns the workflow ID, for use with Temporal's own tools.
func (j *Job) ID() string { return workflowID(j.ref.Output) }

// Cancel asks the job to stop. Finished work is kept, and a new job resumes from it.
func (j *Job) Cancel(ctx context.Context) error {
	if err := j.jobs.Temporal.CancelWorkflow(ctx, j.ID(), j.runID); !isNotFound(err) {
		return err
	}
	return nil // it has just ended
}

// Wait waits for the job to end, and returns its results.
func (j *Job) Wait(ctx context.Context) (*Results, error) {
	err := j.jobs.Temporal.GetWorkflow(ctx, j.ID(), j.runID).Get(ctx, nil)
	cancelled := temporal.IsCanceledError(err) || temporal.IsTerminatedError(err)
	if err != nil && !cancelled {
		return nil, errors.New(causeOf(err))
	}
	return openResults(ctx, j.jobs.Buckets, j.ref, cancelled)
}

// Status is a running job's progress.
type Status struct {
	// Found is the number of input files, or zero until they are listed.
	Found int
	Progress
	// Usage has only the requests, the tokens and the cost.
	Usage engine.Usage
}

// queryTimeout is longer than the 5 s that Temporal waits for a worker that may be dead.
const queryTimeout = 10 * time.Second

// ErrNoWorker means that the job is waiting for a worker.
var ErrNoWorker = errors.New("no worker answers; the job waits until one is started with vlmocr-fleet worker")

// Status queries the job's workflows, which needs a running worker.
func (j *Job) Status(ctx context.Context) (s Status, err error) {
	var found listing
	if err := j.query(ctx, j.ID(), listingQuery, &found); err != nil {
		return s, err
	}
	s.Found = found.Files
	for n := range found.runners() {
		var p Progress
		if err := j.query(ctx, runnerID(j.ref.Run, n), progressQuery, &p); err != nil && !isNotFound(err) { // not found: the runner is about to start
			return s, err
		}
		s.Documents, s.Incomplete, s.Pages = s.Documents+p.Documents, s.Incomplete+p.Incomplete, s.Pages+p.Pages
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	account, err := quota.QueryAccount(ctx, j.jobs.Temporal, j.taskQueue, j.ref.Run)
	s.Usage = totalUsage(account, usageDelta{})
	return s, err
}

func (j *Job) query(ctx context.Context, id, name string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	value, err := j.jobs.Temporal.QueryWorkflow(ctx, id, "", name)
	_, noPoller := errors.AsType[*serviceerror.FailedPrecondition](err)
	_, timedOut := errors.AsType[*serviceerror.DeadlineExceeded](err)
	if noPoller || timedOut || errors.Is(err, context.DeadlineExceeded) {
		return ErrNoWorker
	} else if err != nil {
		return err
	}
	return value.Get(result)
}
