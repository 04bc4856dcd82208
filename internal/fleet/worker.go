package fleet

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"gocloud.dev/blob"

	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/job/engine"
)

// WorkerOptions configure one worker.
type WorkerOptions struct {
	// Configure returns this machine's options for a job's settings. Configure and Warn may be
	// called concurrently.
	Configure func(settings map[string]string) (engine.Options, error)
	// Files is the number of files converted concurrently.
	Files   int
	Buckets *blob.URLMux
	Warn    func(message string)
}

const (
	// heartbeatInterval allows three heartbeats to be lost. It is also how soon a cancellation is noticed.
	heartbeatInterval = heartbeatTimeout / 4
	// At shutdown, drainTimeout limits the wait for requests in flight, and flushTimeout the
	// wait to report their bills. Together they fit in Kubernetes' 30 s grace period.
	drainTimeout = 20 * time.Second
	flushTimeout = 5 * time.Second
)

// errShutdown makes Temporal retry an activity on another worker.
var errShutdown = errors.New("its worker was shut down")

// Work processes the task queue until ctx ends. It then lets the requests in flight finish,
// and returns its unfinished files to the queue.
func Work(ctx context.Context, c client.Client, taskQueue string, opts WorkerOptions) error {
	processCtx, endProcess := context.WithCancelCause(context.WithoutCancel(ctx))
	defer endProcess(errShutdown)
	activityCtx, cancelActivities := context.WithCancelCause(processCtx)
	defer cancelActivities(errShutdown)
	quotaClient := quota.NewClient(processCtx, quota.TemporalExchanger(c, taskQueue), func(err error) {
		opts.Warn("no request is sent while the fleet's quota workflow can't be reached: " + err.Error())
	})
	w := newFleetWorker(opts, quotaClient)
	defer w.close()

	fatal := make(chan error, 2)
	onFatal := func(err error) { fatal <- err }
	// Workflows and activities have separate Temporal workers, so that the last process still
	// runs the quota workflow while its activities drain.
	workflowWorker := worker.New(c, taskQueue, worker.Options{LocalActivityWorkerOnly: true, OnFatalError: onFatal})
	activityWorker := worker.New(c, taskQueue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: opts.Files, OnFatalError: onFatal,
		MaxHeartbeatThrottleInterval: heartbeatInterval, BackgroundActivityContext: activityCtx, WorkerStopTimeout: drainTimeout + 2*flushTimeout,
	})
	w.registerWorkflows(workflowWorker)
	w.registerActivities(activityWorker)
	if err := workflowWorker.Start(); err != nil {
		return err
	}
	defer workflowWorker.Stop()
	err := activityWorker.Start()
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case err = <-fatal:
	}
	var stopping sync.WaitGroup
	stopping.Go(activityWorker.Stop)
	drainCtx, cancel := context.WithTimeout(processCtx, drainTimeout)
	defer cancel()
	if quotaClient.Drain(drainCtx) != nil {
		opts.Warn("some requests are still in flight; they are charged at their worst-case cost, and sent again")
	}
	cancelActivities(errShutdown)
	stopping.Wait()
	return err
}

// registry is a worker, or Temporal's test environment.
type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
	RegisterActivityWithOptions(any, activity.RegisterOptions)
}

func (w *fleetWorker) registerWorkflows(r registry) {
	for name, fn := range map[string]any{
		jobWorkflowName: jobWorkflow, runnerWorkflowName: runnerWorkflow, longDocumentWorkflowName: longDocumentWorkflow, quota.WorkflowName: quota.Workflow,
	} {
		r.RegisterWorkflowWithOptions(fn, workflow.RegisterOptions{Name: name})
	}
	r.RegisterActivityWithOptions(w.saveOutcomes, activity.RegisterOptions{Name: saveOutcomesActivity})
	r.RegisterActivityWithOptions(w.endJob, activity.RegisterOptions{Name: endActivity})
}

func (w *fleetWorker) registerActivities(r registry) {
	for name, a := range map[string]any{listActivity: w.list, convertActivity: w.convert, readActivity: w.readPart, joinActivity: w.join} {
		r.RegisterActivityWithOptions(a, activity.RegisterOptions{Name: name})
	}
}

// startHeartbeat sends heartbeats until stop is called. They only show that the process is
// alive, because every wait in an activity has its own timeout.
func startHeartbeat(ctx context.Context) (stop func()) {
	ticker, stopped := time.NewTicker(heartbeatInterval), make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		wg.Wait()
	}
}
