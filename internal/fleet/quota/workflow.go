package quota

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The names are kept in histories.
const (
	WorkflowName   = "vlmocr.meter"
	exchangeUpdate = "exchange"
	accountQuery   = "account"
	tooNew         = "TooNew"
)

// A run ends at a quarter of the 2,000 updates that Temporal allows one, or sooner if
// they are large: a worker that takes over replays them while all others wait.
const (
	exchangesPerRun = 500
	bytesPerRun     = 2 << 20
)

func workflowID(taskQueue string) string { return "vlmocr-meter-" + taskQueue }

// Workflow keeps a book for good. While nobody asks, it costs nothing.
func Workflow(ctx workflow.Context, book Book) error {
	if book.Version > version {
		// A panic fails only this worker's task, where an error would lose the book.
		panic(fmt.Sprintf("the meter has version %d, and this vlmocr-fleet knows up to %d; upgrade the worker", book.Version, version))
	}
	exchanges := 0
	err := workflow.SetUpdateHandlerWithOptions(ctx, exchangeUpdate, func(ctx workflow.Context, req Request) (Response, error) {
		exchanges++
		return book.Exchange(workflow.Now(ctx), req), nil
	}, workflow.UpdateHandlerOptions{Validator: func(req Request) error {
		if req.Version > version {
			return temporal.NewApplicationError("some workers are of a newer vlmocr-fleet than others; upgrade them all", tooNew)
		}
		return nil
	}})
	if err != nil {
		return err
	}
	err = workflow.SetQueryHandler(ctx, accountQuery, func(job string) (*Account, error) { return book.Accounts[job], nil })
	if err != nil {
		return err
	}
	err = workflow.Await(ctx, func() bool {
		info := workflow.GetInfo(ctx)
		full := exchanges >= exchangesPerRun || info.GetCurrentHistorySize() > bytesPerRun || info.GetContinueAsNewSuggested()
		return full && workflow.AllHandlersFinished(ctx)
	})
	if err != nil {
		return err
	}
	return workflow.NewContinueAsNewError(ctx, WorkflowName, book)
}

// OnTemporal exchanges with the workflow of a task queue, which it starts if need be.
func OnTemporal(c client.Client, taskQueue string) Exchanger {
	return func(ctx context.Context, req Request) (resp Response, err error) {
		update := client.UpdateWorkflowOptions{
			WorkflowID: workflowID(taskQueue), UpdateID: req.ID, UpdateName: exchangeUpdate, Args: []any{req},
			WaitForStage: client.WorkflowUpdateStageCompleted,
		}
		handle, err := c.UpdateWorkflow(ctx, update)
		if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
			// If another worker has just started it, this finds that one.
			if _, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: update.WorkflowID, TaskQueue: taskQueue}, WorkflowName, Book{}); err == nil {
				handle, err = c.UpdateWorkflow(ctx, update)
			}
		}
		if err == nil {
			err = handle.Get(ctx, &resp)
		}
		if refused, ok := errors.AsType[*temporal.ApplicationError](err); ok && refused.Type() == tooNew {
			return resp, refusal(refused.Message())
		}
		return resp, err
	}
}

// AccountOf gives a running job's bill so far. It needs a worker to answer.
func AccountOf(ctx context.Context, c client.Client, taskQueue, job string) (a Account, err error) {
	value, err := c.QueryWorkflow(ctx, workflowID(taskQueue), "", accountQuery, job)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing || err == nil && !value.HasValue() {
		return a, nil
	} else if err != nil {
		return a, err
	}
	return a, value.Get(&a)
}
