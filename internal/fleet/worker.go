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

// WorkerOptions set up one machine.
type WorkerOptions struct {
	// Configure gives the options for a job's settings, on this machine. It may be
	// called concurrently, as may Warn.
	Configure func(settings map[string]string) (engine.Options, error)
	// Files is how many are in progress at once.
	Files   int
	Buckets *blob.URLMux
	Warn    func(message string)
}

const (
	// heartbeatInterval leaves room for three to be lost, and is how soon a cancellation is noticed.
	heartbeatInterval = heartbeatTimeout / 4
	// drainTimeout is for the requests in flight at a shutdown, and flushTimeout for their
	// bills. Together they are within the 30 s that Kubernetes waits.
	drainTimeout = 20 * time.Second
	flushTimeout = 5 * time.Second
)

// errShutdown has Temporal give an activity to another worker.
var errShutdown = errors.New("its worker was shut down")

// Work takes work from the queue until ctx ends. It then lets the requests in flight
// finish, and hands its unfinished files back.
func Work(ctx context.Context, c client.Client, taskQueue string, opts WorkerOptions) error {
	alive, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(errShutdown)
	working, abandon := context.WithCancelCause(alive)
	defer abandon(errShutdown)
	limits := quota.NewClient(alive, quota.OnTemporal(c, taskQueue), func(err error) {
		opts.Warn("no request is sent while the fleet's meter can't be reached: " + err.Error())
	})
	m := newMachine(opts, limits)
	defer m.close()

	fatal := make(chan error, 2)
	onFatal := func(err error) { fatal <- err }
	// There are two, so that the last worker still runs the meter while it drains.
	deciding := worker.New(c, taskQueue, worker.Options{LocalActivityWorkerOnly: true, OnFatalError: onFatal})
	converting := worker.New(c, taskQueue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: opts.Files, OnFatalError: onFatal,
		MaxHeartbeatThrottleInterval: heartbeatInterval, BackgroundActivityContext: working, WorkerStopTimeout: drainTimeout + 2*flushTimeout,
	})
	m.registerWorkflows(deciding)
	m.registerActivities(converting)
	if err := deciding.Start(); err != nil {
		return err
	}
	defer deciding.Stop()
	err := converting.Start()
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case err = <-fatal:
	}
	var stopping sync.WaitGroup
	stopping.Go(converting.Stop)
	draining, cancel := context.WithTimeout(alive, drainTimeout)
	defer cancel()
	if limits.Drain(draining) != nil {
		opts.Warn("some requests are still in flight; they are booked at their worst case, and sent again")
	}
	abandon(errShutdown)
	stopping.Wait()
	return err
}

// registry is a worker, or Temporal's test environment.
type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
	RegisterActivityWithOptions(any, activity.RegisterOptions)
}

func (m *machine) registerWorkflows(r registry) {
	for name, w := range map[string]any{
		jobWorkflowName: jobWorkflow, laneWorkflowName: laneWorkflow, longWorkflowName: longWorkflow, quota.WorkflowName: quota.Workflow,
	} {
		r.RegisterWorkflowWithOptions(w, workflow.RegisterOptions{Name: name})
	}
	r.RegisterActivityWithOptions(m.noteBatch, activity.RegisterOptions{Name: noteActivity})
	r.RegisterActivityWithOptions(m.end, activity.RegisterOptions{Name: endActivity})
}

func (m *machine) registerActivities(r registry) {
	for name, a := range map[string]any{listActivity: m.list, convertActivity: m.convert, readActivity: m.readPart, joinActivity: m.join} {
		r.RegisterActivityWithOptions(a, activity.RegisterOptions{Name: name})
	}
}

// beat sends heartbeats until stop is called. Each wait of an activity has a timeout
// of its own, so they need only say that the process is alive.
func beat(ctx context.Context) (stop func()) {
	ticker, stopped := time.NewTicker(heartbeatInterval), make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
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
		beating.Wait()
	}
}
