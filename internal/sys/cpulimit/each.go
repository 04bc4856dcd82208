package cpulimit

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"vlmocr/internal/sys/guard"
)

// Each runs n tasks on as many slots as it can get, and stops at the first error. Inside [Do],
// or without slots in ctx, it runs them sequentially.
func Each(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	slots, _ := ctx.Value(slotsKey{}).(Slots)
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, max(1, cap(slots.taken))) {
		group.Go(func() error {
			return guard.Do(func() (err error) {
				for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
					if err = context.Cause(ctx); err == nil {
						err = Do(ctx, func(ctx context.Context) error { return work(ctx, i) })
					}
				}
				return err
			})
		})
	}
	return group.Wait()
}
