package cpulimit

import (
	"context"
	"sync/atomic"

	"vlmocr/internal/sys/guard"

	"golang.org/x/sync/errgroup"
)

// Each does n pieces of work, on as many slots as it gets, and stops at the first
// error. Inside [Do], or without slots in ctx, it does them one after the other.
func Each(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	slots, _ := ctx.Value(slotsKey{}).(Slots)
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(n, max(1, cap(slots.taken))) {
		group.Go(func() error {
			return guard.Do(func() (err error) {
				for i := int(taken.Add(1)) - 1; i < n && err == nil; i = int(taken.Add(1)) - 1 {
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
