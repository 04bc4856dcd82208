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

// These names are stored in workflow histories, and must not change.
const (
	WorkflowName    = "vlmocr.meter"
	exchangeUpdate  = "exchange"
	accountQuery    = "account"
	tooNewErrorType = "TooNew"
)

// A run continues as new after a quarter of the 2,000 updates that Temporal allows, or sooner
// if they are large, because all workers wait while one that takes over replays them.
const (
	exchangesPerRun = 500
	bytesPerRun     = 2 << 20
)

func workflowID(taskQueue string) string { return "vlmocr-meter-" + taskQueue }

// Workflow owns a ledger and runs indefinitely. It costs nothing while idle.
func Workflow(ctx workflow.Context, ledger Ledger) error {
	if ledger.Version > version {
		// A panic fails only this workflow task. An error would end the workflow and lose the ledger.
		panic(fmt.Sprintf("the quota ledger has version %d, and this vlmocr-fleet knows up to %d; upgrade the worker", ledger.Version, version))
	}
	exchanges := 0
	err := workflow.SetUpdateHandlerWithOptions(ctx, exchangeUpdate, func(ctx workflow.Context, req Request) (Response, error) {
		exchanges++
		return ledger.Exchange(workflow.Now(ctx), req), nil
	}, workflow.UpdateHandlerOptions{Validator: func(req Request) error {
		if req.Version > version {
			return temporal.NewApplicationError("some workers are of a newer vlmocr-fleet than others; upgrade them all", tooNewErrorType)
		}
		return nil
	}})
	if err != nil {
		return err
	}
	err = workflow.SetQueryHandler(ctx, accountQuery, func(job string) (*Account, error) { return ledger.Accounts[job], nil })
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
	return workflow.NewContinueAsNewError(ctx, WorkflowName, ledger)
}

// TemporalExchanger returns an Exchanger for a task queue's workflow, which it starts if necessary.
func TemporalExchanger(c client.Client, taskQueue string) Exchanger {
	return func(ctx context.Context, req Request) (resp Response, err error) {
		update := client.UpdateWorkflowOptions{
			WorkflowID: workflowID(taskQueue), UpdateID: req.ID, UpdateName: exchangeUpdate, Args: []any{req},
			WaitForStage: client.WorkflowUpdateStageCompleted,
		}
		handle, err := c.UpdateWorkflow(ctx, update)
		if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
			// If another worker has just started it, this finds that one.
			if _, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: update.WorkflowID, TaskQueue: taskQueue}, WorkflowName, Ledger{}); err == nil {
				handle, err = c.UpdateWorkflow(ctx, update)
			}
		}
		if err == nil {
			err = handle.Get(ctx, &resp)
		}
		if rejected, ok := errors.AsType[*temporal.ApplicationError](err); ok && rejected.Type() == tooNewErrorType {
			return resp, rejectedError(rejected.Message())
		}
		return resp, err
	}
}

// QueryAccount returns a running job's account so far. It needs a running worker.
func QueryAccount(ctx context.Context, c client.Client, taskQueue, job string) (a Account, err error) {
	value, err := c.QueryWorkflow(ctx, workflowID(taskQueue), "", accountQuery, job)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing || err == nil && !value.HasValue() {
		return a, nil
	} else if err != nil {
		return a, err
	}
	return a, value.Get(&a)
}
